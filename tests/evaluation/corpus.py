"""Small made-up corpora, in memory and on disk."""

from sorterd.corpora.base import Entry
from sorterd.documents import Document
from tests.home import text_about


def documents(label_sets, each, first=0):
    return [
        Document("".join(text_about(t, number) for t in labels), date=number, labels=tuple(labels))
        for number in range(first, first + each)
        for labels in label_sets
    ]


def entries(*counted):
    """From pairs of "label label" and how many documents have those labels."""
    label_sets = [tuple(labels.split()) for labels, count in counted for _ in range(count)]
    return [
        Entry(f"source {number}", Document(text_about("Bills", number), labels=labels))
        for number, labels in enumerate(label_sets)
    ]


def write_folders(root, topics, each, first=0):
    for topic in topics:
        (root / topic).mkdir(parents=True, exist_ok=True)
        for number in range(first, first + each):
            (root / topic / f"{number}.txt").write_text(text_about(topic, number))
    return root
