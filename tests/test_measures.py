import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from sorterd import measures


def random_tables(seed, single_label=False):
    rng = np.random.default_rng(seed)
    truth = np.eye(4, dtype=bool)[np.arange(40) % 4]
    if not single_label:
        truth |= rng.random(truth.shape) < 0.2
    return truth, (0.1 + rng.random(truth.shape) * 0.6 + 0.3 * truth).round(1)


def test_a_worked_contingency_table():
    assert measures.Contingency(6, 2, 4, 8).measures(beta=2) == pytest.approx(
        {
            "precision": 0.75,
            "recall": 0.6,
            "f1": 2 / 3,
            "f_beta": 0.625,
            "fallout": 0.2,
            "accuracy": 0.7,
            "error": 0.3,
        }
    )


@pytest.mark.parametrize(
    ("truth", "scores", "expected"),
    [
        ([1, 0, 1, 1, 0], [5, 4, 3, 2, 1], 2 / 3),
        ([1, 1, 0, 0, 0], [9, 5, 5, 5, 1], (1 + 1 / 3) / 2),
        ([1, 0, 0, 0], [0, 0, 0, 0], 1 / 4),
        ([0, 0], [2, 1], 0),
    ],
)
def test_break_even_is_interpolated_across_ties(truth, scores, expected):
    curve = measures.precision_recall_curve(np.array(truth, bool), np.array(scores, float))
    assert curve.break_even == pytest.approx(expected)


def test_a_worked_eleven_point_precision():
    truth = np.array([[1, 0, 1, 0], [0, 1, 0, 0], [1, 0, 0, 0]], bool)
    scores = np.array([[4, 3, 2, 1], [4, 3, 2, 1], [0, 0, 0, 0]], float)
    expected = np.mean([(6 + 5 * 2 / 3) / 11, 1 / 2, 1 / 4])
    assert measures.eleven_point_precision(truth, scores) == pytest.approx(expected)


@given(st.integers(0, 1000), st.sampled_from(["micro", "macro"]))
def test_averages_agree_with_scikit_learn(seed, average):
    truth, scores = random_tables(seed)
    ours = measures.summarise(truth, scores, "abcd", scores > 0.5, beta=2)[average]
    theirs = metrics.precision_recall_fscore_support(truth, scores > 0.5, beta=2, average=average)
    assert (ours["precision"], ours["recall"], ours["f_beta"]) == pytest.approx(theirs[:3])
    assert ours["error"] == pytest.approx(metrics.hamming_loss(truth, scores > 0.5))


@given(st.integers(0, 1000))
def test_the_curve_agrees_with_scikit_learn(seed):
    truth, scores = random_tables(seed)
    curve = measures.precision_recall_curve(truth, scores)
    precision, recall, thresholds = metrics.precision_recall_curve(truth.ravel(), scores.ravel())
    assert curve.thresholds == pytest.approx(thresholds[::-1])
    assert curve.precision == pytest.approx(precision[-2::-1])
    assert curve.recall == pytest.approx(recall[-2::-1])


def test_accuracy_and_confusion_agree_with_scikit_learn():
    truth, scores = random_tables(0, single_label=True)
    pair = truth.argmax(axis=1), scores.argmax(axis=1)
    assert measures.summarise(truth, scores, "abcd")["accuracy"] == metrics.accuracy_score(*pair)
    assert (measures.confusion_matrix(truth, scores) == metrics.confusion_matrix(*pair)).all()


def test_no_opinion_is_not_a_right_answer():
    assert measures.summarise(np.array([[True, False]]), np.zeros((1, 2)), "ab")["accuracy"] == 0


def test_multi_label_data_has_no_accuracy():
    assert "accuracy" not in measures.summarise(*random_tables(0), "abcd")


def test_a_category_without_documents_is_left_out_of_the_macro_average():
    summary = measures.summarise(np.array([[True, False]]), np.array([[0.9, 0.1]]), "ab")
    assert summary["macro"]["f1"] == 1


@pytest.mark.parametrize("shape", [(0, 0), (0, 2), (2, 0)])
def test_empty_tables_give_valid_json(shape):
    summary = measures.summarise(np.zeros(shape, bool), np.zeros(shape), "ab"[: shape[1]])
    assert json.loads(json.dumps(summary, allow_nan=False))["micro"]["f1"] == 0
