"""Made-up documents, each mixing its topic's own words with words that every topic uses."""

import random
from collections.abc import Mapping

from sorterd.documents import Document
from sorterd.model.settings import ModelSettings


def knn(**keys):
    return ModelSettings(**{"classifier": "knn", "language": "english"} | keys)


def about(topic, number, *, common=10, labelled=True):
    chance = random.Random(f"{topic} {number}")
    words = [f"{topic}{chance.randrange(25)}" for _ in range(15)]
    words += [f"common{chance.randrange(300)}" for _ in range(common)]
    return Document(" ".join(words), date=float(number), labels=(topic,) if labelled else ())


def archive(start=0, common=10, **sizes):
    topics = [topic for topic, size in sizes.items() for _ in range(size)]
    return {key: about(topic, key, common=common) for key, topic in enumerate(topics, start)}


def first_choices(model, topic, **keys):
    rankings = model.rank([about(topic, -number, **keys) for number in range(1, 11)])
    return {ranking.scores[0][0] if ranking.scores[0][1] else None for ranking in rankings}


class Watched(Mapping):
    """Notes which documents are read."""

    def __init__(self, documents):
        self.documents, self.read = documents, []

    def __getitem__(self, key):
        self.read.append(key)
        return self.documents[key]

    def __iter__(self):
        return iter(self.documents)

    def __len__(self):
        return len(self.documents)
