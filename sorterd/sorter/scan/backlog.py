"""Reads a large backlog of files a portion at a time, so that filing need not wait for the last."""

from collections.abc import Sequence

from sorterd.journal import Journal
from sorterd.journal.tables.items import Item
from sorterd.sorter.apply.mover import Mover
from sorterd.sorter.scan.extraction import Extraction
from sorterd.sorter.scan.recognition import recognise
from sorterd.sorter.scan.survey import Survey
from sorterd.stores.base import Content, Entry, Refusal

BACKLOG = 1024
"""More arrivals than this are a backlog, which is worth starting a worker process for."""
LARGEST_PILE = 3000
"""A model with fewer labels than this may learn from the inboxes, so they are read first."""

POSTPONED = Refusal("it is read later in this pass", waiting=True)


class Backlog:
    """Records the arrivals that a scan has only listed."""

    def __init__(self, journal: Journal, extraction: Extraction, mover: Mover) -> None:
        self._journal = journal
        self._extraction = extraction
        self._mover = mover
        self._refused: set[Entry] = set()
        """Arrivals that can never be read, such as links. They must not make a backlog again."""

    def among(self, survey: Survey) -> list[Entry]:
        """Return the arrivals that can be read later, since the model can learn nothing from them.

        While any item is missing, one of them may be that item, which the user has dragged back.
        """
        self._refused.intersection_update(survey.unexplained)
        arrivals = [entry for entry in survey.in_inboxes() if entry not in self._refused]
        if len(arrivals) <= BACKLOG or survey.missing or self._journal.holds_mail:
            return []
        return arrivals if self._journal.items.counts().get("label", 0) > LARGEST_PILE else []

    def take_in(
        self, portion: Sequence[Entry], version: int | None, refused: dict[Entry, Refusal]
    ) -> list[Item] | None:
        """Read and record some arrivals, and return their items. The others go in `refused`.

        Return None, and record nothing, unless the journal still has that version.
        """
        journal, seen = self._journal, self._extraction.read(portion)
        contents = {entry: found for entry, found in seen.items() if isinstance(found, Content)}
        with self._mover.locked():
            if journal.version() != version:
                return None
            folders, last_id = journal.folders.all(), journal.items.last_id()
            survey = Survey(folders, folders, unexplained=list(contents))
            changes = recognise(survey, contents, journal)
            with journal.transaction():
                changes.commit()
            refusals = {entry: why for entry, why in seen.items() if isinstance(why, Refusal)}
            refused |= refusals
            self._refused.update(entry for entry, why in refusals.items() if not why.waiting)
            returned = journal.items.get(item.id for item, _ in survey.found)
            return [*returned.values(), *journal.items.added_after(last_id)]
