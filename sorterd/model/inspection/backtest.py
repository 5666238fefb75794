"""A backtest replays an archive through the model and gate, as if its newer half were to come."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec.structs import replace as with_fields

from sorterd.console.progress import track
from sorterd.documents import Document
from sorterd.model.features.embeddings import Embedder
from sorterd.model.features.rows import read_archive
from sorterd.model.gate.evidence import MOST_ROWS
from sorterd.model.gate.gate import Gate
from sorterd.model.gate.settings import GateSettings
from sorterd.model.model import Model
from sorterd.model.retraining import retrain
from sorterd.model.settings import ModelSettings
from sorterd.model.validation.chronology import chronology
from sorterd.model.verdicts import RECENT_OUTCOMES, Outcome, Ranking, Verdict

BUDGETS = (0.01, 0.02, 0.05, 0.1)
MOST_ARRIVALS = 1000
_BATCHES_TO_A_RETRAIN = 20


@dataclass(frozen=True, kw_only=True)
class SimulatedUser:
    """These describe the simulated user, who files whatever is held."""

    batch: int = 25
    """How many documents arrive between two looks."""
    retrain_every: int = 10
    """How many batches come between two retrains."""
    attention: float = 1.0
    """The share of misfiled documents that get corrected."""


class Arrival(NamedTuple):
    """An arrival is one replayed document, with its true labels and what the gates said of it."""

    item: int
    labels: tuple[str, ...]
    ranking: Ranking
    verdicts: list[Verdict]
    """There is one for each gate. The first decides what happens next."""

    @property
    def choice(self) -> str | None:
        return self.ranking.choice

    @property
    def right(self) -> bool:
        return self.choice in self.labels


def split_by_time(
    settings: ModelSettings, documents: Mapping[int, Document], most_arrivals: int = MOST_ARRIVALS
) -> tuple[list[int], list[int], bool]:
    """Return the ids of the older and the newer labels, and whether dates gave that order."""
    vocabulary, rows = read_archive(settings, documents, Embedder(None))
    past = chronology(rows, vocabulary)
    ids = rows.ids[past.order].tolist()
    known = max(len(ids) // 2, len(ids) - most_arrivals)
    return ids[:known], ids[known:], past.dated


def replay(
    settings: ModelSettings,
    gates: Sequence[GateSettings],
    archive: Mapping[int, Document],
    arriving: Mapping[int, Document],
    user: SimulatedUser,
) -> Iterator[Arrival]:
    """Yield each arrival. As in real use, only what the user files or corrects becomes a label.

    The documents arrive without their names, which their owner may have given them after filing.
    """
    present, ids, chance = dict(archive), list(arriving), random.Random(settings.seed)
    model = retrain(settings, present).model
    histories: list[list[Outcome]] = [[] for _ in gates]
    for turn, start in enumerate(track(range(0, len(ids), user.batch), "Replaying")):
        if turn and turn % user.retrain_every == 0:
            made = retrain(settings, present, model)
            model = model if made.worse else made.model
        batch = {key: arriving[key] for key in ids[start : start + user.batch]}
        unlabelled = {key: with_fields(each, labels=()) for key, each in batch.items()}
        rankings = model.rank(list(unlabelled.values()), by_name=False)
        judged = [
            Gate(gate, model, history[-MOST_ROWS:]).judge(rankings, history[-RECENT_OUTCOMES:])
            for gate, history in zip(gates, histories, strict=True)
        ]
        labelled, looked_at = {}, start + len(batch) - 0.5
        for clock, (key, ranking, *verdicts) in enumerate(
            zip(batch, rankings, *judged, strict=True), start
        ):
            arrival = Arrival(key, batch[key].labels, ranking, verdicts)
            corrected = chance.random() < user.attention and not arrival.right
            if corrected or not verdicts[0].move:
                labelled[key] = batch[key]
            for history, verdict in zip(histories, verdicts, strict=True):
                history.extend(_outcome(arrival, verdict, corrected, clock, looked_at))
            yield arrival
        present |= unlabelled | labelled
        model.learn(labelled)


def backtest(
    settings: ModelSettings,
    gate: GateSettings,
    documents: Mapping[int, Document],
    budgets: Sequence[float] = BUDGETS,
    most_arrivals: int = MOST_ARRIVALS,
) -> dict[str, Any]:
    """Return the figures of `sorterd backtest`. Every budget judges the same rankings."""
    older, newer, dated = split_by_time(settings, documents, most_arrivals)
    own = GateSettings(max_misfile_rate=gate.max_misfile_rate, threshold=gate.threshold)
    others = [GateSettings(max_misfile_rate=budget) for budget in sorted(set(budgets))]
    gates = [own, *(other for other in others if other != own)]
    loaded, user = dict(documents.items()), SimulatedUser(retrain_every=_BATCHES_TO_A_RETRAIN)
    archive, arriving = ({key: loaded[key] for key in part} for part in (older, newer))
    arrivals = list(replay(settings, gates, archive, arriving, user)) if older else []
    by_budget = [
        {"max_misfile_rate": each.max_misfile_rate, "threshold": each.threshold, "own": not number}
        | tally(arrivals, number)
        for number, each in enumerate(gates)
    ]
    return {
        "archive": len(older),
        "order": "date" if dated else "shuffled",
        **tally(arrivals),
        "budgets": sorted(
            by_budget, key=lambda row: (row["threshold"] is None, row["max_misfile_rate"])
        ),
        "folders": by_folder(arrivals),
        "confused": confused_pairs(arrivals),
    }


def predictions_as_arrivals(gate: Gate, model: Model) -> list[Arrival]:
    """Return the out-of-fold predictions as this gate judges them, which needs no replay."""
    verdicts = gate.judge([each.ranking for each in model.out_of_fold])
    return [
        Arrival(each.item, each.labels, each.ranking, [verdict])
        for each, verdict in zip(model.out_of_fold, verdicts, strict=True)
    ]


def tally(arrivals: Sequence[Arrival], gate: int = 0) -> dict[str, Any]:
    """Count the arrivals, and how many of them one of the gates moved and misfiled."""
    moved = [each for each in arrivals if each.verdicts[gate].move]
    misfiled, total = sum(not each.right for each in moved), max(len(arrivals), 1)
    return {
        "arrivals": len(arrivals),
        "first_choice": round(sum(each.right for each in arrivals) / total, 4),
        "moved": len(moved),
        "misfiled": misfiled,
        "moved_share": round(len(moved) / total, 4),
        "misfile_rate": round(misfiled / max(len(moved), 1), 4),
    }


def by_folder(arrivals: Sequence[Arrival]) -> list[dict[str, Any]]:
    """Return the figures by the folder in which the documents belong, the busiest first."""
    folders: dict[str, list[Arrival]] = {}
    for arrival in arrivals:
        for label in arrival.labels:
            folders.setdefault(label, []).append(arrival)
    names = sorted(folders, key=lambda name: (-len(folders[name]), name))
    return [{"category": name} | tally(folders[name]) for name in names]


def confused_pairs(arrivals: Sequence[Arrival], count: int = 10) -> list[dict[str, Any]]:
    wrong = [each for each in arrivals if each.choice and not each.right]
    pairs = Counter((each.labels[0], each.choice) for each in wrong)
    misfiled = Counter((each.labels[0], each.choice) for each in wrong if each.verdicts[0].move)
    return [
        {"category": pair[0], "taken_for": pair[1], "count": times, "misfiled": misfiled[pair]}
        for pair, times in pairs.most_common(count)
    ]


def _outcome(
    arrival: Arrival, verdict: Verdict, corrected: bool, clock: int, looked_at: float
) -> list[Outcome]:
    if arrival.choice is None:
        return []
    right = None if verdict.move and not corrected else arrival.right
    outcome = Outcome(
        item=arrival.item,
        category=arrival.choice,
        stored_signals=arrival.ranking.signals,
        confidence=verdict.confidence,
        moved=verdict.move,
        right=right,
        decided_at=clock,
        judged_at=None if right is None else looked_at,
    )
    return [outcome]
