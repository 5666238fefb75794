"""The pass over one profile scans the folders, plans what to do, and applies the plan."""

import contextlib
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Self

from sorterd.config.profile import Profile
from sorterd.conventions import Conventions
from sorterd.documents import Document
from sorterd.journal import Journal
from sorterd.journal.tables.items import Item
from sorterd.journal.tables.moves import Purpose
from sorterd.sorter.apply.made_folders import tidying
from sorterd.sorter.apply.mover import Mover
from sorterd.sorter.apply.post_move import PostMove
from sorterd.sorter.destinations.addresses import Addresses, Relocation
from sorterd.sorter.entries import entry_of
from sorterd.sorter.message_ids import is_message_id, item_with_message_id
from sorterd.sorter.plan.planner import Plan, Planner
from sorterd.sorter.plan.retraction import guesses_in_doubt
from sorterd.sorter.plan.rules import first_match
from sorterd.sorter.plan.worker import decider_in_worker
from sorterd.sorter.results import Result
from sorterd.sorter.scan.archive_check import bind
from sorterd.sorter.scan.backlog import BACKLOG
from sorterd.sorter.scan.extraction import Extraction
from sorterd.sorter.scan.period_review import PeriodReview
from sorterd.sorter.scan.scanner import DOWNLOAD_SECONDS, Scan, Scanner
from sorterd.sorter.scan.survey import Scope
from sorterd.stores import open_store
from sorterd.system.iteration import batched

if TYPE_CHECKING:
    from sorterd.sorter.plan.learner import Learner

BATCH = 1024
"""How many items are ranked or moved at once. Each batch syncs the folders that it touches."""


class Sorter:
    """A sorter serves one profile, from one thread at a time.

    It calls `heartbeat` during long work, which may raise an exception to end that work.
    """

    def __init__(self, profile: Profile, heartbeat: Callable[[], None] = lambda: None) -> None:
        self.profile = profile
        self.settings = settings = profile.settings
        self.store = open_store(settings)
        with contextlib.ExitStack() as on_failure:
            self.journal = on_failure.enter_context(Journal(profile.state))
            bind(self.journal, profile, self.store)
            on_failure.pop_all()
        self.extraction = Extraction(self.store, self.journal, settings, heartbeat)
        self.mover = Mover(self.store, self.journal, settings.also_file, bool(settings.after_move))
        self._scanner = Scanner(
            self.store, self.journal, self.extraction, self.mover, settings, heartbeat
        )
        self._period_review = PeriodReview(self.journal, self.mover)
        self.conventions = Conventions(self.journal, settings.dated_folders)
        self._post_move = PostMove(settings, self.store, self.journal, self.conventions, heartbeat)
        self._heartbeat = heartbeat
        self._has_scanned = False

    @cached_property
    def learner(self) -> "Learner":
        """Return the model and the gate, loaded on first use so that `undo` needs no numpy."""
        from sorterd.sorter.plan.learner import Learner

        return Learner(self.profile, self.journal)

    def scan(
        self, deep: bool = False, download_seconds: float = DOWNLOAD_SECONDS, postpone: bool = False
    ) -> Scan:
        """Notice arrivals and the user's moves. Slow extraction goes on in the background.

        A deep scan also finds files that were edited in place, which their folders do not show.
        With `postpone`, a backlog is only listed, and `sort` reads it while it files.
        """
        self.extraction.retry_failures(thorough=deep or not self._has_scanned)
        self._has_scanned = True
        scan = self._scanner.scan(Scope(deep), seconds=download_seconds, postpone=postpone)
        self.extraction.resume()
        return self._scan_if_periods_changed() or scan

    def locate_all(self, closely: Container[str] = (), narrowly: bool = False) -> Scan:
        """Notice where everything is, and leave extraction for a later scan.

        In the folders named by `closely`, files that were edited in place are found too. To look
        `narrowly` is to stop if nothing has changed in those folders or in the inboxes.
        """
        scope = Scope(closely=closely, is_narrow=narrowly)
        return self._scanner.scan(scope, extract=False, seconds=0)

    def locate(self, ids: Sequence[int]) -> list[Item]:
        """Return those of the items that are still there, as they are now."""
        self.locate_all(closely={item.folder for item in self.journal.items.get(ids).values()})
        return [item for item in self.journal.items.get(ids).values() if not item.gone_at]

    def read_archive(self) -> None:
        """Wait until the text of every archived item has been extracted."""
        waiting = self.journal.items.needing_extraction()
        self.extraction.wait_for({item.digest for item in waiting if item.category})
        self._scan_if_periods_changed()

    def sort(
        self, scan: Scan, dry_run: bool = False, backlog: bool = False
    ) -> Iterator[list[Result]]:
        """Deal with everything in the inboxes, and wait for text that is still being extracted."""
        self.read_archive()
        postponed = {entry.place for entry in scan.postponed}
        known = [item for item in self.journal.items.in_inboxes() if item.place not in postponed]
        batches = self._slow_ones_last(chain(batched(known, BATCH), self.take_in(scan)))
        yield from self.sort_batches(scan, batches, len(known), dry_run, backlog)
        yield [Result.of_refusal(self.store.locate(e), why) for e, why in scan.unready.items()]

    def sort_batches(
        self,
        scan: Scan,
        batches: Iterable[Sequence[Item]],
        known: int,
        dry_run: bool = False,
        backlog: bool = False,
        follow_mends: bool = True,
    ) -> Iterator[list[Result]]:
        """Plan and apply each batch, and yield its results.

        The batches hold `known` arrivals beside those that the scan has postponed. If that makes
        many, a worker process ranks them. With `follow_mends`, guesses that rested on a label that
        has changed are decided again.
        """
        if not dry_run:
            self._post_move.announce()  # A crash may have cut a batch short.
        revision, a_guess_waits = self.journal.facts.revision(), False
        guesses = guesses_in_doubt(self.journal) if follow_mends else None
        ready = map(scan.ready, chain(batches, batched(guesses or [], BATCH)))
        with (
            decider_in_worker(self.profile, self.journal)
            if known + len(scan.postponed) > BACKLOG
            else contextlib.nullcontext()
        ) as worker:
            for plan in self.planner(backlog, catch_up=not worker).plans(ready, worker):
                results = [step.result for step in plan.steps] if dry_run else self.apply(plan)
                done = zip(plan.steps, results, strict=True)
                a_guess_waits |= any(s.item.category and r.action == "waiting" for s, r in done)
                yield results
        if guesses is not None and not dry_run and not a_guess_waits:
            with self.journal.transaction():
                self.journal.guesses.decided_again(revision)

    def take_in(self, scan: Scan) -> Iterator[list[Item]]:
        """Read the backlog that a scan has postponed, and yield its items a batch at a time."""
        return self._scanner.take_in(scan, BATCH)

    def planner(self, backlog: bool = False, catch_up: bool = True) -> Planner:
        """Return a planner for one pass. Raise `ModelError` if the model must be built again."""
        if catch_up:
            self.learner.catch_up()
        return Planner(
            self.settings, self.store, self.journal, lambda: self.learner, self.addresses(), backlog
        )

    def addresses(self) -> Addresses:
        """Return what plans the folders and names of one round of moves."""
        return Addresses(self.store, self.journal, self.settings, self.conventions)

    def apply(self, plan: Plan) -> list[Result]:
        """Record the decisions and make the moves of one batch, and return what happened."""
        self._heartbeat()
        steps = plan.steps
        decided = [(step.item, step.decision) for step in steps if step.decision]
        if not decided:
            return [step.result for step in steps]
        relocations = [step.relocation for step in steps if step.relocation]
        arrivals = self.mover.move(relocations, "file", decided, plan.revision)
        planned = [step.result for step in steps if step.relocation]
        done = iter(self._post_move.conclude(planned, arrivals))
        return [next(done) if step.relocation else step.result for step in steps]

    def carry_out(self, relocations: Sequence[Relocation], purpose: Purpose) -> list[Result]:
        """Make moves that the user has asked for."""
        results = []
        reason = "undone" if purpose == "undo" else "filed by you"
        for batch in batched(relocations, BATCH):
            planned = [
                Result(self.location_of(each.item), "moved", reason, category=each.folder.category)
                for each in batch
            ]
            with tidying(self.store, self.journal, batch):
                results += self._post_move.conclude(planned, self.mover.move(batch, purpose))
        return results

    def has_rule_for(self, document: Document) -> bool:
        return first_match(self.settings.rules, document) is not None

    def location_of(self, item: Item) -> str:
        """Return the path or URL by which the user knows an item."""
        return self.store.locate(entry_of(item))

    def item_at(self, location: str) -> Item | None:
        """Return the item that the journal has at a path or URL, or under a Message-ID."""
        place = self.store.find(location)
        if not place and self.store.holds_mail and is_message_id(location):
            return item_with_message_id(self.journal, self.store, location)
        return self.journal.items.at(*place) if place else None

    def close(self) -> None:
        self.extraction.close()
        self.store.close()
        self.journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _scan_if_periods_changed(self) -> Scan | None:
        if self.settings.dated_folders and self._period_review.review():
            return self._scanner.scan(Scope())
        return None

    def _slow_ones_last(self, batches: Iterable[list[Item]]) -> Iterator[list[Item]]:
        """Yield the batches without the items that workers are reading, and those once they are."""
        while True:
            later = set()
            for items in batches:
                pending = self.extraction.pending
                later |= {i.id for i in items if i.needs_extraction and i.digest in pending}
                yield [item for item in items if item.id not in later]
            if not later:
                return
            yield []  # The planner looks ahead, and must not wait for the next batch.
            self.extraction.wait_for_any()
            left = sorted(self.journal.items.get(later).values())
            batches = batched([i for i in left if not i.category and not i.gone_at], BATCH)
