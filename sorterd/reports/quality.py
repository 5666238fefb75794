"""Measures the model out of fold: on documents that were ranked while hidden from it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sorterd import measures
from sorterd.journal.queries.counts import MoveCounts
from sorterd.journal.tables.items import Item
from sorterd.model.inspection.backtest import (
    Arrival,
    confused_pairs,
    predictions_as_arrivals,
    tally,
)
from sorterd.reports.source import Source

PAIRS_SHOWN = 12
_POINTS = 120
_RENAMED_SHARE = 0.8
_FIGURES = ("precision", "recall", "f1", "break_even")


def tried_documents(source: Source, items: Sequence[Item]) -> list[Arrival]:
    """Return the out-of-fold predictions for documents that are still in the same folder."""
    labels = {item.id: item.category for item in items if item.state == "label"}
    if len(set(labels.values())) < 2:
        return []  # No choice could be wrong.
    tried = predictions_as_arrivals(source.learner.gate, source.learner.model)
    renamed = _new_names(tried, labels)
    tried = [_with_names(each, renamed) for each in tried] if renamed else tried
    return [each for each in tried if labels.get(each.item) in each.labels]


def _new_names(tried: Sequence[Arrival], labels: Mapping[int, str | None]) -> dict[str, str]:
    """Return the present name of each folder that was renamed or merged after the predictions."""
    present = set(labels.values())
    went: dict[str, Counter[str]] = defaultdict(Counter)
    for each in tried:
        if (now := labels.get(each.item)) and each.labels[0] not in present:
            went[each.labels[0]][now] += 1
    return {
        old: new
        for old, places in went.items()
        for new, count in places.items()
        if count >= _RENAMED_SHARE * places.total()
    }


def _with_names(arrival: Arrival, renamed: Mapping[str, str]) -> Arrival:
    scores: dict[str, float] = {}
    for name, score in arrival.ranking.scores:
        scores.setdefault(renamed.get(name, name), score)
    return arrival._replace(
        labels=tuple(renamed.get(name, name) for name in arrival.labels),
        ranking=arrival.ranking._replace(scores=list(scores.items())),
    )


def newer_than(tried: Sequence[Arrival], items: Sequence[Item]) -> int:
    """Count the labels that are newer than the predictions, which only a rebuild renews."""
    last = max((each.item for each in tried), default=0)
    return sum(item.state == "label" and item.id > last for item in items)


def measure(tried: Sequence[Arrival]) -> dict[str, Any]:
    """Return the report's measures for these rankings, or nothing if there are none."""
    if not tried:
        return {}
    names = {name for each in tried for name in (*each.labels, *dict(each.ranking.scores))}
    column = {name: place for place, name in enumerate(sorted(names))}
    scores = np.zeros((len(tried), len(column)))
    truth = np.zeros(scores.shape, np.bool_)
    for row, each in enumerate(tried):
        truth[row, [column[name] for name in each.labels]] = True
        for name, score in each.ranking.scores:
            scores[row, column[name]] = score
    summary = measures.summarise(truth, scores, list(column))
    curve = measures.precision_recall_curve(truth, scores)
    scored = curve.thresholds > 0
    return tally(tried) | {
        "break_even": round(curve.break_even, 4),
        "macro_f1": round(summary["macro"]["f1"], 4),
        "precision_by_recall": _thinned(curve.recall[scored], curve.precision[scored]),
        "misfile_rate_by_share": _risk_curve(tried),
        "categories": summary["categories"],
    }


def confused(source: Source, tried: Sequence[Arrival]) -> list[dict[str, Any]]:
    known = set(source.learner.model.categories)
    totals = Counter(each.labels[0] for each in tried)
    pairs = confused_pairs(tried, len(tried))
    return [p | {"tried": totals[p["category"]]} for p in pairs if p["taken_for"] in known]


def by_folder(source: Source, measured: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a row for each folder, largest first, with what was measured and what happened."""
    journal, suspended = source.journal, source.learner.gate.standing().suspended
    labels, tallies = journal.items.labels_by_category(), journal.counts.moves_by_category()
    names = journal.folders.categories()
    parents = {name.rpartition("/")[0] for name in names}
    rows = []
    for name in sorted(names - (parents - labels.keys()), key=lambda n: (-labels.get(n, 0), n)):
        figures = measured.get(name, {"test_documents": 0})
        tried, used = figures["test_documents"], tallies.get(name, MoveCounts())
        rows.append(
            {
                "category": name,
                "labels": labels.get(name, 0),
                "tried": tried,
                **{key: round(figures[key], 4) if tried else None for key in _FIGURES},
                "filed": used.filed,
                "corrected": used.corrected,
                "confirmed": used.confirmed,
                "not_corrected_so_far": used.filed - used.corrected - used.confirmed,
                "suspended": name in suspended,
            }
        )
    return rows


def _risk_curve(tried: Sequence[Arrival]) -> list[list[float]]:
    """Return misfile rate by share filed. What the gate files is first, so its cut is on it."""
    ranked = [each for each in tried if each.choice]
    ranked.sort(key=lambda each: (each.verdicts[0].move, each.verdicts[0].confidence), reverse=True)
    filed = np.arange(1, len(ranked) + 1)
    wrong = np.cumsum([not each.right for each in ranked])
    return _thinned(filed / len(tried), wrong / filed)


def _thinned(xs: measures.Numbers, ys: measures.Numbers) -> list[list[float]]:
    """Sample a curve. A long one loses its start, where one document swings the rate."""
    kept = np.linspace(len(xs) // _POINTS, len(xs) - 1, min(len(xs), _POINTS)).round().astype(int)
    points: list[list[float]] = np.column_stack([xs[kept], ys[kept]]).round(4).tolist()
    return points
