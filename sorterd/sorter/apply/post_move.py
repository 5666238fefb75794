"""Does what follows a batch of moves: further categories, and the user's `after_move` command."""

import contextlib
import logging
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from sorterd.config.profile import ProfileSettings
from sorterd.conventions import Conventions
from sorterd.errors import SorterdError, StoppedError
from sorterd.journal import Journal
from sorterd.journal.records.announcements import Announcement
from sorterd.sorter.destinations.placement import Destinations
from sorterd.sorter.entries import entry_of
from sorterd.sorter.results import Result
from sorterd.stores.base import Entry, Refusal, Store
from sorterd.stores.patterns import covers
from sorterd.system import locks

log = logging.getLogger(__name__)


class PostMove:
    """Does what is optional after a move. A failure here is logged, and undoes nothing."""

    def __init__(
        self,
        settings: ProfileSettings,
        store: Store,
        journal: Journal,
        conventions: Conventions,
        heartbeat: Callable[[], None],
    ) -> None:
        self._settings = settings
        self._store = store
        self._journal = journal
        self._conventions = conventions
        self._heartbeat = heartbeat

    def conclude(self, planned: list[Result], arrivals: list[Entry | Refusal]) -> list[Result]:
        """Return the planned results as they turned out, after doing what follows the moves."""
        results = []
        for result, arrival in zip(planned, arrivals, strict=True):
            if isinstance(arrival, Refusal):
                results.append(result.refused(arrival))
                continue
            if self._settings.also_file and result.also:
                self._also_file(arrival, result.also)
            results.append(replace(result, destination=self._store.locate(arrival)))
        self.announce()
        return results

    def announce(self) -> None:
        """Run `after_move` for the moves that it has not seen, unless another process is at it."""
        journal = self._journal
        while self._settings.after_move and journal.announcements.pending():
            try:
                with locks.hold(journal.state.announcing_lock, wait=False):
                    pending = journal.announcements.pending()
                    self._run_command(self._values_of(pending))
                    with journal.transaction():
                        journal.announcements.remove(pending)
            except BlockingIOError:
                return

    def _also_file(self, entry: Entry, categories: Sequence[str]) -> None:
        item = self._journal.items.at(entry.folder, entry.key)
        documents = self._journal.documents([item] if item else [])
        folders = self._journal.folders.all().values()
        destinations = Destinations(folders, self._settings, self._conventions)
        try:
            for key, document in documents.items():
                places = {c: destinations.place(c, document) for c in categories}
                paths = {c: place.path for c, place in places.items() if not place.doubt}
                patterns = self._settings.suggest_only
                allowed = [p for c, p in paths.items() if not covers(patterns, c, p)]
                if allowed:
                    self._journal.further_filings.add(key, self._store.also_file(entry, allowed))
        except (OSError, SorterdError) as error:
            log.warning("further categories were not added: %s", error)

    def _values_of(self, moves: Sequence[Announcement]) -> list[dict[str, str]]:
        """Return the placeholders' values for each move whose item still exists."""
        items = self._journal.items.get(move.item for move in moves)
        return [
            {
                "source": move.source,
                "destination": self._store.locate(entry_of(item)),
                "category": item.category or "",
            }
            for move in moves
            if (item := items.get(move.item)) and not item.gone_at
        ]

    def _run_command(self, moves: Sequence[dict[str, str]]) -> None:
        """Run `after_move` for each move or, if it names none, once for them all."""
        from sorterd.system.commands import has_placeholders, run_command

        words = self._settings.after_move
        for values in moves if moves and has_placeholders(words, list(moves[0])) else moves[:1]:
            with contextlib.suppress(StoppedError):  # The moves are made: finish the batch.
                self._heartbeat()
            run_command("after_move", words, values, self._settings.command_timeout_seconds)
