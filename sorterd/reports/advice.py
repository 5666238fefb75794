"""What the user might tidy: misfiled documents, weak folders and duplicates."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sorterd.journal.items import Item
from sorterd.model.matrices import Dense, Positions, largest, ratio
from sorterd.reports.archive import Archive
from sorterd.reports.source import Source, quote

ENOUGH_EXAMPLES = 5
_SHOWN = 10
_SUSPECTS = 400
_NEIGHBOURS = 5
_LEAST_AGREEING = 3
_LEAST_SIMILARITY = 0.3
_LEAST_CONFUSIONS = 4
_OVERLAP = 0.15
_ROWS_AT_A_TIME = 4096
_SUSPECTS_AT_A_TIME = 50


def misfiled(source: Source, archive: Archive) -> list[dict[str, Any]]:
    """Those that are nearer another folder's centre than their own, and whose neighbours agree.

    Centres screen the whole archive in linear time, so only a bounded few need their neighbours.
    """
    found = []
    for row, other in _suspects(archive):
        found.append(
            {"suggestion": archive.categories[other], **quote(source, [archive.items[row]])}
        )
        if len(found) == _SHOWN:
            break
    return found


def _suspects(archive: Archive) -> Iterator[tuple[int, int]]:
    """(row, likelier folder), the clearest first."""
    if len(archive.categories) < 2:
        return
    others, leads = _nearer_centres(archive)
    rows = np.argsort(-leads, kind="stable")[: min(_SUSPECTS, int((leads > 0).sum()))]
    for start in range(0, len(rows), _SUSPECTS_AT_A_TIME):
        some = rows[start : start + _SUSPECTS_AT_A_TIME]
        cosines = archive.directions[some] @ archive.directions.T * archive.labelled
        cosines[np.arange(len(some)), some] = 0
        for row, own, near in zip(
            some.tolist(), cosines, largest(cosines, _NEIGHBOURS), strict=True
        ):
            votes = Counter(archive.folders[near[own[near] >= _LEAST_SIMILARITY]].tolist())
            other = int(others[row])
            agreed = votes[other] >= max(_LEAST_AGREEING, votes.total() - 1)
            if agreed and not votes[archive.folders[row]]:
                yield row, other


def _nearer_centres(archive: Archive) -> tuple[Positions, Dense]:
    """Each row's nearest other centre, and by how much it beats that of the rest of its own."""
    sums = np.zeros((len(archive.categories), archive.directions.shape[1]), np.float32)
    np.add.at(sums, archive.folders[archive.labelled], archive.directions[archive.labelled])
    lengths = np.linalg.norm(sums, axis=1)
    sizes = np.bincount(archive.folders[archive.labelled], minlength=len(sums))
    others, leads = [], []
    for start in range(0, len(archive.items), _ROWS_AT_A_TIME):
        part = slice(start, start + _ROWS_AT_A_TIME)
        directions, own = archive.directions[part], archive.folders[part]
        rest = sums[own] - directions * archive.labelled[part, None]
        at_home = ratio((rest * directions).sum(axis=1), np.linalg.norm(rest, axis=1))
        cosines = ratio(directions @ sums.T, lengths)
        cosines[np.arange(len(own)), own] = -1
        others.append(cosines.argmax(axis=1))
        # In a tiny folder, a document has too few fellows to be unlike.
        leads.append((cosines.max(axis=1) - at_home) * (sizes[own] > _LEAST_AGREEING))
    return np.concatenate(others), np.concatenate(leads)


def overlapping(
    confused: Sequence[dict[str, Any]], folders: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Pairs that are each taken for the other, for a good share of their documents."""
    tried = {row["category"]: row["tried"] for row in folders}
    counts = {(pair["category"], pair["taken_for"]): pair["count"] for pair in confused}
    found = []
    for (one, other), count in counts.items():
        if one < other and (other, one) in counts and {one, other} <= tried.keys():
            mixed, total = count + counts[other, one], tried[one] + tried[other]
            if mixed >= max(_LEAST_CONFUSIONS, _OVERLAP * total):
                found.append({"categories": [one, other], "confused": mixed, "tried": total})
    return sorted(found, key=lambda pair: -pair["confused"] / pair["tried"])[:_SHOWN]


def too_few(folders: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    small = (row for row in folders if row["labels"] < ENOUGH_EXAMPLES)
    return [{"category": row["category"], "labels": row["labels"]} for row in small]


def duplicates(source: Source, items: Sequence[Item]) -> dict[str, Any]:
    """Copies in different folders come first, since they teach two things at once."""
    copies: dict[bytes, list[Item]] = defaultdict(list)
    for item in items:
        if item.category and not item.unread:
            copies[item.digest].append(item)
    groups = [group for group in copies.values() if group[1:]]
    groups.sort(key=lambda group: (-len({item.category for item in group}), -len(group)))
    return {
        "duplicates": [{"copies": len(g), **quote(source, g[:4])} for g in groups[:_SHOWN]],
        "spare_copies": sum(len(group) - 1 for group in groups),
    }
