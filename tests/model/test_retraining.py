import pickle

import numpy as np
import pytest
from msgspec.structs import replace

from sorterd.documents import Document
from sorterd.model import retraining
from sorterd.model.features.lsi import Lsi
from sorterd.model.held_out import clearly_worse
from sorterd.model.model import Model
from sorterd.model.retraining import retrain
from tests.model.topics import Watched, about, archive, first_choices, knn

SETTINGS = knn(dimensions=8)
OLD = archive(tax=100, car=100, gas=100)
PETS = archive(start=1000, pet=60)


@pytest.fixture
def previous():
    return Model.fit(SETTINGS, OLD)


@pytest.fixture
def large(monkeypatch):
    """Treat the archive as one whose SVD is too costly to compute twice."""
    monkeypatch.setattr(retraining, "_CHEAP_TO_COMPUTE", 0)
    monkeypatch.setattr(retraining, "_CHEAP_TO_COPY", 0)


def cosines(model):
    vectors = model.coordinates[np.argsort(model.ids)]
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors @ vectors.T


def test_the_first_model_is_tried_on_the_newest_of_each_folder_and_then_has_them_too():
    result = retrain(SETTINGS, OLD)
    assert (result.method, result.previous_accuracy, result.worse) == ("rebuild", None, False)
    assert result.evaluation.ids == [key for key in OLD if key % 100 >= 80]
    assert result.evaluation.accuracy == 1
    assert result.model.ids == list(OLD)


def test_a_large_first_model_costs_one_svd(large, monkeypatch):
    sizes, compute = [], Lsi.compute

    def counted(documents, *rest):
        sizes.append(documents.shape[0])
        return compute(documents, *rest)

    monkeypatch.setattr(Lsi, "compute", counted)
    model = retrain(SETTINGS, OLD).model
    assert (sizes, len(model.features.seen)) == ([240], 300)


@pytest.mark.parametrize("rebuild", [True, False])
def test_the_evaluated_model_has_not_seen_the_documents(rebuild):
    def noise(keys):
        return {key: replace(about("any", key), labels=("ab"[key % 2],)) for key in keys}

    previous = Model.fit(knn(), noise(range(400)))
    result = retrain(knn(), noise(range(700)), previous, range(400, 700), full=rebuild)
    assert result.evaluation.accuracy < 0.65
    assert result.previous_accuracy < 0.65


@pytest.mark.parametrize("documents", [{}, archive(tax=2, car=2)])
def test_a_tiny_archive_is_not_evaluated(documents):
    first = retrain(SETTINGS, documents)
    assert first.evaluation is retrain(SETTINGS, documents, first.model).evaluation is None


def test_an_update_reads_only_what_changed_and_leaves_the_previous_model_alone(previous, large):
    before, documents = pickle.dumps(previous), Watched(OLD | PETS)
    result = retrain(SETTINGS, documents, previous, changed=[5])
    assert result.method == "update"
    assert set(documents.read) == {5, *PETS}
    assert set(result.evaluation.ids) < set(PETS)
    assert pickle.dumps(previous) == before


@pytest.mark.parametrize("folded_in_first", [True, False])
def test_an_update_with_an_unseen_topic_agrees_with_recomputing(folded_in_first):
    settings = knn(dimensions=4)
    previous = Model.fit(settings, OLD)
    if folded_in_first:
        previous.learn(PETS)
    updated = retrain(settings, OLD | PETS, previous).model
    recomputed = Model.fit(settings, OLD | PETS)
    assert updated.features.weights == pytest.approx(recomputed.features.weights)
    assert updated.features.lsi.singular_values == pytest.approx(
        recomputed.features.lsi.singular_values, 0.05
    )
    assert cosines(updated) == pytest.approx(cosines(recomputed), abs=0.05)
    assert not updated.features.provisional.any()


def test_a_relabelled_document_does_not_enter_the_svd_twice(previous):
    moved = {key: replace(OLD[key], labels=("old",)) for key in range(50)}
    model = retrain(SETTINGS, OLD | moved, previous, moved).model
    assert "old" in model.categories
    assert model.features.lsi.singular_values == pytest.approx(
        previous.features.lsi.singular_values, 1e-4
    )


@pytest.mark.parametrize("full", [True, False])
def test_a_small_folder_that_the_svd_cuts_off_is_still_known_next_morning(full):
    settings, old = knn(dimensions=20), archive(**{f"topic{n}x": 15 for n in range(20)})
    model, documents = Model.fit(settings, old), old | archive(start=1000, common=0, pet=4)
    for _ in range(2):
        model = retrain(settings, documents, model, full=full).model
        assert model.features.provisional.any()
        assert first_choices(model, "pet", common=0) == {"pet"}


@pytest.mark.parametrize("method", ["update", "recompute", "fold_documents", "fold_words"])
def test_the_words_of_deleted_and_edited_documents_leave_the_model(method):
    settings = knn(lsi_maintenance=method)
    secret = Document("zebra quartz", labels=("tax",))
    previous = Model.fit(settings, OLD | {900: secret, 901: secret})
    model = retrain(settings, OLD | {901: about("tax", 901)}, previous, [901]).model
    assert b"zebra" not in pickle.dumps(model)
    assert first_choices(model, "car") == {"car"}


@pytest.mark.parametrize(("method", "known"), [("fold_documents", False), ("fold_words", True)])
def test_only_folding_in_words_learns_a_new_word(method, known):
    settings = knn(dimensions=8, lsi_maintenance=method)
    new = {key: Document(f"zebra {OLD[key - 900].text}", labels=("tax",)) for key in (900, 901)}
    previous = Model.fit(settings, OLD)
    model = retrain(settings, OLD | new, previous).model
    assert model.features.lsi.singular_values == pytest.approx(
        previous.features.lsi.singular_values
    )
    assert model.scores([Document("zebra")])[0, 2] == pytest.approx(float(known))


@pytest.mark.parametrize(
    ("settings", "documents", "full", "reason"),
    [
        (SETTINGS, OLD, True, "asked for"),
        (knn(dimensions=9), OLD, False, "settings changed"),
        (SETTINGS, archive(tax=100, car=100), False, "100 documents were deleted"),
        (SETTINGS, OLD | archive(start=1000, pet=301), False, "301 documents were added"),
    ],
)
def test_a_rebuild_says_why(previous, settings, documents, full, reason):
    result = retrain(settings, documents, previous, full=full)
    assert result.method == "rebuild"
    assert reason in result.reason
    assert result.model.ids == list(documents)


def test_drift_adds_up_over_updates(previous):
    methods, documents = [], dict(OLD)
    for night in range(1, 4):
        documents |= archive(start=1000 * night, tax=120)
        result = retrain(SETTINGS, documents, previous)
        previous = result.model
        methods.append(result.method)
    assert methods == ["update", "update", "rebuild"]


def test_a_language_guessed_from_one_document_is_detected_again():
    settings, first = knn(language="auto"), {0: Document("hallo", labels=("a",))}
    previous = Model.fit(settings, first)
    german = Document("Das ist die Rechnung für den Strom", labels=("a",))
    later = dict.fromkeys(range(1, 9), german)
    previous.learn(later)
    assert retrain(settings, first | later, previous).model.vocabulary.language == "german"


def test_a_crippled_model_is_found_worse_and_a_sound_one_is_not(previous):
    documents = OLD | archive(start=1000, tax=20, car=20, gas=20)
    crippled = retrain(knn(features=1), documents, previous)
    assert crippled.worse
    assert crippled.previous_accuracy == 1 > crippled.evaluation.accuracy
    assert not retrain(SETTINGS, documents, previous).worse


def test_the_previous_model_is_not_scored_on_documents_that_it_knows(previous):
    result = retrain(SETTINGS, OLD, previous)
    assert result.evaluation is not None
    assert result.previous_accuracy is None


@pytest.mark.parametrize(("lost", "won", "worse"), [(0, 0, 0), (6, 0, 0), (7, 0, 1), (30, 20, 0)])
def test_only_a_loss_beyond_chance_is_clearly_worse(lost, won, worse):
    right = np.array([False] * lost + [True] * won, bool)
    assert clearly_worse(right, ~right) == worse
