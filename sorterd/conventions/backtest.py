"""Replays the owner's names, to count how many would have been given right."""

import unicodedata
from typing import NamedTuple

from sorterd.conventions import NEWEST, Conventions
from sorterd.conventions.examples import documents_of
from sorterd.dates.file_names import origin_of, split_name
from sorterd.dates.own_date import own_date
from sorterd.journal import Journal
from sorterd.journal.queries.examples import Example
from sorterd.journal.tables.readings import placed
from sorterd.system.iteration import batched

_MOST_NAMES = 200
_BATCH = 5


class NameCounts(NamedTuple):
    """These counts say what would have become of files that arrived with a scanner's name."""

    right: int = 0
    wrong: int = 0
    kept: int = 0


def replay_names(journal: Journal, conventions: Conventions) -> NameCounts:
    """Name each category's newer files from its older ones, and compare with the owner's names."""
    histories = {
        category: sorted(journal.examples.newest(layouts, 2 * NEWEST), key=lambda each: each.date)
        for category, layouts in conventions.layouts.items()
    }
    newer = [
        each
        for history in histories.values()
        for each in history[len(history) // 2 :]
        if not each.has_learned_name and origin_of(each.key) == "person"
    ]
    replayed = set(sorted(newer, key=lambda each: each.date)[-_MOST_NAMES:])
    outcomes = []
    for category, history in histories.items():
        places = [place for place, each in enumerate(history) if each in replayed]
        for some in batched(places, _BATCH):
            batch = [history[place] for place in some]
            earlier = history[: some[0]][::-1][:NEWEST]
            outcomes += _outcomes(journal, conventions, category, earlier, batch)
    return NameCounts(*map(outcomes.count, NameCounts._fields))


def _outcomes(
    journal: Journal,
    conventions: Conventions,
    category: str,
    earlier: list[Example],
    batch: list[Example],
) -> list[str]:
    learned, outcomes = conventions.learned_from(category, earlier), []
    for example, document in documents_of(journal, batch).items():
        stem, extension = split_name(example.key)
        scanned = placed(document, f"scan{extension}", example.date)
        naming = learned.name_for(scanned, own_date(scanned, learned.date_habits))
        is_right = naming and naming.name == unicodedata.normalize("NFC", stem + extension)
        outcomes.append("right" if is_right else "wrong" if naming else "kept")
    return outcomes
