"""Planning a pass: what to do with each item in the inboxes, down to its new name."""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from sorterd.config.profile import ProfileSettings
from sorterd.documents import Document, Reading
from sorterd.errors import UsageError
from sorterd.forking import can_fork, forked_map
from sorterd.journal import Journal
from sorterd.journal.decisions import Decision
from sorterd.journal.items import Item
from sorterd.journal.readings import document_of
from sorterd.model.verdicts import Ranking
from sorterd.sorter.addresses import Addresses
from sorterd.sorter.decider import Case, Choice, Decider, Twin
from sorterd.sorter.mover import Relocation
from sorterd.sorter.results import Result
from sorterd.sorter.survey import entry_of
from sorterd.stores.base import Store
from sorterd.terminal import short_path

if TYPE_CHECKING:
    from sorterd.sorter.learner import Learner

_WORTH_FORKING = 4
_BATCHES_AHEAD = 12
_SYNC_SECONDS = 300
"""A sync program shows a message in its new folder well before it takes it from the old one."""


class Step(msgspec.Struct, frozen=True, gc=False):
    item: Item
    result: Result
    """What will have happened, if all goes well."""
    decision: Decision | None = None
    """None if there is nothing new to record."""
    relocation: Relocation | None = None


class _Batch(NamedTuple):
    items: Sequence[Item]
    staying: dict[int, str]
    """Why each of those that may not move may not."""
    earlier: dict[int, Decision]
    cases: list[Case]


class Planner:
    """Serves one pass. It remembers the names it gave out, so a dry run gives the same ones.

    A `patient` one, which will be asked again, lets a new copy of an archived message wait.
    """

    def __init__(
        self,
        settings: ProfileSettings,
        store: Store,
        journal: Journal,
        learner: "Learner",
        backlog: bool,
        patient: bool = False,
    ) -> None:
        self._copy_seconds = _SYNC_SECONDS if patient and store.holds_mail else -math.inf
        # The thread pools of ONNX Runtime and of scikit-learn's OpenMP hang in a forked process.
        own_code = settings.classifier in ("blend", "knn")
        self._survives_forking = own_code and not settings.semantic_model
        self._store = store
        self._journal = journal
        self._backlog = backlog
        self.addresses = Addresses(store, journal, settings.dated_folders)
        self.decider = Decider(settings, learner, self.addresses.destinations)
        self._planned: set[int] = set()
        self._listings: dict[str, set[str]] = {}

    def plan(self, items: Sequence[Item]) -> list[Step]:
        (steps,) = self.plans([items])
        return steps

    def plans(self, batches: Sequence[Sequence[Item]]) -> Iterator[list[Step]]:
        """If there are many, other cores rank the next batches while the caller applies this."""
        gathered, to_rank = itertools.tee(map(self._gather, batches))
        documents = ([case.reading.document for case in batch.cases] for batch in to_rank)
        ranked: Iterator[list[Ranking]] = map(self.decider.rank, documents)
        if len(batches) >= _WORTH_FORKING and self._survives_forking and can_fork():
            ranked = self._rank_on_every_core(documents)
        for rankings, batch in zip(ranked, gathered, strict=True):
            yield self._steps(batch, rankings)

    def _rank_on_every_core(self, batches: Iterator[list[Document]]) -> Iterator[list[Ranking]]:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1, "blas"):
            yield from forked_map(self.decider.rank, batches, _BATCHES_AHEAD)

    def _gather(self, items: Sequence[Item]) -> _Batch:
        self._planned.update(item.id for item in items)
        staying = {item.id: why for item in items if (why := self._why_it_stays(item))}
        earlier = self._journal.decisions.get(staying)
        cases = self._cases([item for item in items if item.id not in earlier])
        return _Batch(items, staying, earlier, cases)

    def _steps(self, batch: _Batch, rankings: Sequence[Ranking]) -> list[Step]:
        items, staying, earlier, cases = batch
        choices = {choice.decision.item: choice for choice in self.decider.decide(cases, rankings)}
        twins = {case.item: case.twin for case in cases if case.twin and case.item not in staying}
        steps = []
        for item in items:
            location = self._store.locate(entry_of(item))
            choice = choices.get(item.id)
            if item.id in earlier:
                held = Choice("held", None, earlier[item.id]).held(staying[item.id])
                steps.append(Step(item, held.result(location, repeated=True)))
            elif choice is None:
                steps.append(Step(item, Result(location, "waiting", "it is still being read")))
            elif (twin := twins.get(item.id)) and twin.labelled_at > item.added_at:
                # Some programs move by copying and then deleting, and this may be in between.
                choice = choice.held(f"you have filed a copy of it as {short_path(twin.location)}")
                steps.append(self._step(item, location, choice))
            elif twin and time.time() < item.added_at + self._copy_seconds:
                reason = f"you may be moving it back from {short_path(twin.location)}"
                steps.append(Step(item, Result(location, "waiting", reason)))
            else:
                choice = choice.held(staying[item.id]) if item.id in staying else choice
                steps.append(self._step(item, location, choice))
        return steps

    def twins(self, digests: set[bytes]) -> dict[bytes, Twin]:
        """For each content that was in the archive before this pass, where. Labels come first."""
        archived = self._journal.items.archived_with_digests(digests)
        archived = [item for item in archived if item.id not in self._planned]
        return {
            item.digest: Twin(
                path,
                self._store.locate(entry_of(item)),
                item.added_at if item.state == "label" else 0,
            )
            for item in sorted(archived, key=lambda item: (item.state == "label", item.id))
            if (path := self.addresses.path_of(item.folder)) and self._is_still_there(item)
        }

    def case(self, item: Item, reading: Reading, twin: Twin | None) -> Case:
        document = document_of(item, reading, named=not self._store.holds_mail)
        return Case(item.id, msgspec.structs.replace(reading, document=document), twin)

    def _is_still_there(self, item: Item) -> bool:
        """If not, the arrival is the item itself, dragged back since the scan."""
        if item.folder not in self._listings:
            self._listings[item.folder] = {entry.key for entry in self._store.entries(item.folder)}
        return item.key in self._listings[item.folder]

    def _why_it_stays(self, item: Item) -> str | None:
        if item.state == "kept":
            return "you put it back in the inbox, so it is not filed again"
        if self._backlog:
            return None
        if item.state == "backlog":
            return "it was in the inbox before sorterd; `sorterd sort --backlog` files it"
        if item.seen and item.considered >= 0:
            return "you have read or flagged it; `sorterd sort --backlog` files it"
        return None

    def _cases(self, items: Sequence[Item]) -> list[Case]:
        digests = {item.digest for item in items if not item.unread}
        readings, twins = self._journal.readings.get(digests), self.twins(digests)
        return [
            self.case(item, readings[item.digest], twins.get(item.digest))
            for item in items
            if item.digest in readings
        ]

    def _step(self, item: Item, location: str, choice: Choice) -> Step:
        if choice.path is not None:
            try:
                relocation = self.addresses.to_path(item, choice.path)
            except UsageError as error:
                choice = choice.held(f"{choice.decision.reason}, but {error}")
            else:
                result = choice.result(location, self._store.locate(relocation.target))
                return Step(item, result, choice.decision, relocation)
        result = choice.result(location, repeated=item.considered >= 0)
        return Step(item, result, choice.decision)
