"""What every classifier must do, checked through the model as the daemon uses it."""

import gc
import os
from random import Random

import numpy as np
import pytest

from sorterd.documents import Document
from sorterd.errors import UsageError
from sorterd.measures import precision_recall_curve
from sorterd.model import storage
from sorterd.model.classifiers import METHODS, make_classifier
from sorterd.model.model import CHEAP_TO_REFIT, Model
from sorterd.model.settings import ModelSettings

TOPICS = {
    "bank": "account balance interest loan mortgage deposit",
    "garden": "tulip compost seedling hedge shovel blossom",
    "music": "violin concert melody chorus trumpet rhythm",
    "travel": "airport luggage passport hotel ferry voyage",
}
FILLER = "monday letter regards note copy page number week"
THREE = ["bank", "garden", "music"]

VARIANTS = [
    *({"classifier": name} for name in METHODS),
    *(
        {"classifier": name, "lsi": method.spaces[0] != "lsi"}
        for name, method in METHODS.items()
        if {"lsi", "weighted"} <= set(method.spaces)
    ),
    {"classifier": "knn", "distance": "euclidean"},
    {"classifier": "rocchio", "rocchio_similarity": "jaccard"},
    {"classifier": "svm", "kernel": "polynomial"},
    {"classifier": "svm", "svm_chunk": 5},
]


@pytest.fixture(params=VARIANTS, ids=lambda keys: "-".join(map(str, keys.values())))
def settings(request):
    return ModelSettings(**request.param, rounds=15)


def about(*topics):
    return Document(text=" ".join(TOPICS[topic] for topic in topics))


def archive(label_sets, each, first_id=0):
    random = Random(first_id)
    documents = [
        Document(
            text=" ".join(
                [word for label in labels for word in random.sample(TOPICS[label].split(), 5)]
                + random.sample(FILLER.split(), 2)
            ),
            labels=tuple(labels),
        )
        for _ in range(each)
        for labels in label_sets
    ]
    return dict(enumerate(documents, first_id))


def singles(topics, each, first_id=0):
    return archive([[topic] for topic in topics], each, first_id)


def first_choices(model, topics):
    scores = model.scores([about(topic) for topic in topics])
    assert scores.dtype == np.float32
    assert ((scores >= 0) & (scores <= 1)).all()
    return [model.categories[column] for column in scores.argmax(axis=1)]


@pytest.mark.parametrize("each", [3, 25])
def test_it_learns_single_labels(settings, each):
    assert first_choices(Model.fit(settings, singles(THREE, each)), THREE) == THREE


def test_one_threshold_separates_many_labels_from_the_rest(settings):
    label_sets = [["bank"], ["garden"], ["music"], ["bank", "garden"]]
    model = Model.fit(settings, archive(label_sets, 30))
    fresh = list(archive(label_sets, 10, 1000).values())
    scores = model.scores([Document(text=each.text) for each in fresh])
    truth = np.array([[name in each.labels for name in model.categories] for each in fresh])
    assert precision_recall_curve(truth, scores).break_even >= 0.95


def test_a_small_folder_is_found_beside_a_large_one(settings):
    model = Model.fit(settings, singles(["bank"], 100) | singles(["music"], 5, 100))
    assert first_choices(model, ["bank", "music"]) == ["bank", "music"]


@pytest.mark.parametrize("each", [1, 4])
def test_one_category_is_always_chosen(settings, each):
    assert Model.fit(settings, singles(["bank"], each)).scores([about("bank")])[0, 0] > 0


def test_the_same_text_in_two_folders_gives_valid_scores(settings):
    twins = [Document(text=TOPICS["bank"], labels=(label,)) for label in "abab"]
    assert first_choices(Model.fit(settings, dict(enumerate(twins))), ["bank"])[0] in "ab"


def test_a_folder_of_empty_documents_does_no_harm(settings):
    empty = {100 + n: Document(labels=("blank",)) for n in range(3)}
    assert first_choices(Model.fit(settings, singles(THREE, 10) | empty), THREE) == THREE


# Only a model makes the blend's vectors, and a model has no empty categories.
@pytest.mark.parametrize(
    "settings", [keys for keys in VARIANTS if keys["classifier"] != "blend"], indirect=True
)
def test_a_category_without_documents_comes_last(settings):
    model = Model.fit(settings, singles(THREE, 10))
    vectors = {"lsi": model.features.coordinates, "counts": model.features.counts}.get(
        settings.space, model.features.weighted
    )(model.rows.counts)
    classifier = make_classifier(settings)
    classifier.fit(vectors, np.pad(model.rows.labels, ((0, 0), (1, 0))))
    scores = classifier.scores(vectors)
    assert (scores[:, 0] <= scores[:, 1:].min(axis=1)).all()
    assert (scores.argmax(axis=1) > 0).all()


def test_it_is_saved_loaded_and_goes_on_learning(settings, tmp_path):
    """The archive is too large to be refitted whole, so the classifier is extended."""
    model = Model.fit(settings, singles(THREE, CHEAP_TO_REFIT // 3 + 1))
    storage.save(model, tmp_path / "model")
    loaded = storage.load(tmp_path / "model")
    queries = [about(topic) for topic in THREE]
    assert loaded.scores(queries) == pytest.approx(model.scores(queries))
    loaded.learn(singles(THREE, 1, 1000))
    assert first_choices(loaded, THREE) == THREE
    loaded.learn(singles(["travel"], 8, 2000))
    assert first_choices(loaded, TOPICS) == list(TOPICS)


@pytest.mark.parametrize("name", METHODS)
def test_a_loaded_model_holds_no_more_files_open_for_having_more_folders(name, tmp_path):
    def held_open(folders):
        documents = {
            n: Document(text=f"first{n // 2} second{n // 2}", labels=(str(n // 2),))
            for n in range(2 * folders)
        }
        storage.save(Model.fit(ModelSettings(classifier=name, rounds=2), documents), tmp_path / "m")
        gc.collect()
        before = len(os.listdir("/proc/self/fd"))
        model = storage.load(tmp_path / "m")
        assert len(model.categories) == folders
        return len(os.listdir("/proc/self/fd")) - before

    assert held_open(30) < held_open(3) + 27


def test_a_correction_replaces_the_old_label(settings):
    documents = singles(THREE, 6)
    model = Model.fit(settings, documents)
    assert first_choices(model, ["bank"]) == ["bank"]
    moved = {n: d for n, d in documents.items() if d.labels == ("bank",)}
    model.learn({n: Document(text=d.text, labels=("money",)) for n, d in moved.items()})
    assert first_choices(model, ["bank"]) == ["money"]


def test_the_same_documents_give_the_same_scores(settings):
    queries = [Document(text="loan tulip violin monday")]
    first, second = (Model.fit(settings, singles(THREE, 8)).scores(queries) for _ in range(2))
    assert first == pytest.approx(second, abs=1e-5)


@pytest.mark.parametrize("name", ["naive_bayes", "rules"])
def test_word_counting_on_lsi_vectors_is_refused_by_name(name):
    with pytest.raises(UsageError, match=f"{name} cannot work on LSI"):
        ModelSettings(classifier=name, lsi=True)
