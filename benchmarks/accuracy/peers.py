"""Other sorters' recipes, written with scikit-learn. They are told every arrival's true folder."""

import re
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import Stemmer
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from benchmarks.accuracy.results import Filing
from benchmarks.accuracy.tasks import Task

_WORD = re.compile(r"\w\w+")
_stem = cache(Stemmer.Stemmer("english").stemWord)


class Peer(NamedTuple):
    score: Callable[[Any, Any, Any], Any]
    """From the archive's counts and labels and the arrivals' counts, a score for each folder."""
    longest_phrase: int = 1
    least_share: float = 0.0
    """Of the archive's documents that must have a term."""
    stemmed: bool = True
    files_above: float = -np.inf
    by_margin: bool = True
    """Whether its confidence is the lead of the best score, or that score itself."""


def _naive_bayes(counts: Any, labels: Any, arrivals: Any) -> Any:
    return MultinomialNB(alpha=0.1).fit(counts, labels).predict_joint_log_proba(arrivals)


def _paperless(counts: Any, labels: Any, arrivals: Any) -> Any:
    network = MLPClassifier(tol=0.01, random_state=0)
    network.fit(counts, labels, sample_weight=compute_sample_weight("balanced", labels))
    return network.predict_proba(arrivals)


def _svm(counts: Any, labels: Any, arrivals: Any) -> Any:
    svm = make_pipeline(TfidfTransformer(sublinear_tf=True), LinearSVC(random_state=0))
    return svm.fit(counts, labels).decision_function(arrivals)


PEERS = {
    "Naive Bayes": Peer(_naive_bayes),
    "SVM script": Peer(_svm, stemmed=False),
    "paperless": Peer(_paperless, 2, least_share=0.01, files_above=0.3, by_margin=False),
}


def file_with(peer: Peer, task: Task) -> Filing:
    """Refitted after every batch, on the terms that the archive has by then."""
    documents = task.archive + task.arrivals
    texts = (" ".join((d.sender, *d.recipients, d.subject, d.text)) for d in documents)
    vectorizer = CountVectorizer(
        tokenizer=_stems if peer.stemmed else _WORD.findall,
        token_pattern=None,
        ngram_range=(1, peer.longest_phrase),
        dtype=np.float32,
    )
    counts = vectorizer.fit_transform(texts)
    labels = np.array([document.labels[0] for document in documents])
    choices, tops = [], []
    for known in range(len(task.archive), len(documents), task.batch):
        frequencies = np.bincount(counts[:known].indices, minlength=counts.shape[1])
        usable = counts[: known + task.batch, frequencies >= max(peer.least_share * known, 1)]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            scores = peer.score(usable[:known], labels[:known], usable[known:])
        choices.append(np.unique(labels[:known])[scores.argmax(axis=1)])
        tops.append(np.sort(scores, axis=1)[:, -2:])
    second, best = np.concatenate(tops).astype(np.float64).T
    right = np.concatenate(choices) == labels[len(task.archive) :]
    return Filing(right, best - second if peer.by_margin else best, best > peer.files_above)


def _stems(text: str) -> list[str]:
    return [_stem(word) for word in _WORD.findall(text) if word not in ENGLISH_STOP_WORDS]
