import pytest
from joblib import parallel_config
from msgspec.structs import replace

from sorterd.documents import Document
from sorterd.errors import UsageError
from sorterd.evaluation import experiment
from sorterd.evaluation.experiment import EvaluationSettings, answer, compare
from sorterd.evaluation.splits import Split, stratified_folds
from sorterd.model.classifiers import METHODS
from tests.evaluation.corpus import documents

SINGLE = [["Bills"], ["Garden"], ["Music"]]
MULTIPLE = [*SINGLE, ["Bills", "Garden"]]
CATEGORIES = ["Bills", "Garden", "Music"]
KNN = EvaluationSettings(classifier="knn")


def split(label_sets):
    return Split(documents(label_sets, 20), documents(label_sets, 5, first=100))


@pytest.mark.parametrize("name", METHODS)
def test_nothing_is_fitted_on_test_documents(name):
    """Neither their labels nor the other test documents change a score or the threshold."""
    settings, (train, test) = EvaluationSettings(classifier=name, rounds=5), split(MULTIPLE)
    strangers = [Document(f"invoice violin zebra{n % 3}", labels=("Music",)) for n in range(50)]
    altered = [replace(each, labels=("Music",)) for each in test] + strangers
    plain, other = (answer(settings, Split(train, t), CATEGORIES, True) for t in (test, altered))
    assert other.scores[: len(test)] == pytest.approx(plain.scores, abs=1e-4)
    assert other.threshold == plain.threshold


def test_single_labels_are_judged_by_first_choice():
    train, test = split(SINGLE)
    test[0] = replace(test[0], labels=("Music",))
    [result] = compare([KNN], [Split(train, test)])
    assert (result["train_documents"], result["test_documents"]) == (60, 15)
    assert (result["accuracy"], result["threshold"]) == (14 / 15, None)
    assert result["confusion"] == [[4, 0, 0], [0, 5, 0], [1, 0, 5]]


def test_many_labels_are_assigned_by_a_threshold_fitted_for_them():
    [result] = compare([EvaluationSettings(classifier="svm")], [split(MULTIPLE)])
    assert "accuracy" not in result
    assert result["micro"]["f1"] > 0.95


def test_a_threshold_that_is_set_is_used():
    [result] = compare([EvaluationSettings(classifier="knn", threshold=1)], [split(SINGLE)])
    assert (result["micro"]["recall"], result["micro"]["break_even"]) == (0, 1)


def test_scaled_scores_sum_to_one():
    settings = EvaluationSettings(classifier="svm", scale_scores=True)
    scores = answer(settings, split(MULTIPLE), CATEGORIES, True).scores
    assert scores.sum(axis=1) == pytest.approx(1)


def test_a_category_that_only_the_test_set_has_counts_as_missed():
    train, test = split(SINGLE)
    [result] = compare([KNN], [Split(train, test + documents([["Travel"]], 5))])
    assert result["accuracy"] == 15 / 20
    assert result["categories"]["Travel"]["train_documents"] == 0


def test_fits_in_other_processes_give_the_same_results_in_the_same_order():
    rivals = [KNN, EvaluationSettings(classifier="knn", neighbours=60, threshold=0.0001)]
    folds = stratified_folds(documents(SINGLE, 6), 3, seed=0)
    with parallel_config("loky", idle_worker_timeout=1):
        apart = compare(rivals, folds, jobs=2)
    assert apart == compare(rivals, folds)
    assert apart[0] != apart[1]
    assert (apart[0]["train_documents"], apart[0]["test_documents"]) == (12, 18)


def test_tables_too_large_for_memory_are_refused_with_the_way_out(monkeypatch):
    monkeypatch.setattr(experiment, "MAX_CELLS", 100)
    with pytest.raises(UsageError, match="--top"):
        compare([KNN], [split(SINGLE)])
