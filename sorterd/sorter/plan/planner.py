"""Plans what a pass does with each item in the inboxes, down to its new name."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec.structs import replace

from sorterd.config.profile import ProfileSettings
from sorterd.documents import Document
from sorterd.errors import UsageError
from sorterd.journal import Journal
from sorterd.journal.tables.decisions import Decision
from sorterd.journal.tables.items import Item
from sorterd.sorter.destinations.addresses import Addresses, Relocation
from sorterd.sorter.entries import entry_of
from sorterd.sorter.plan.decider import Answers, Choice, Decider, Question
from sorterd.sorter.plan.retraction import still_holds
from sorterd.sorter.plan.twins import Twin, Twins
from sorterd.sorter.plan.worker import RemoteDecider
from sorterd.sorter.results import Result
from sorterd.stores.base import Store

if TYPE_CHECKING:
    from sorterd.sorter.plan.learner import Learner

_AHEAD_OF_A_WORKER = 4
"""A pass reads about so many batches in the time that a worker process needs to start."""


class Step(msgspec.Struct, frozen=True, gc=False):
    """A step is the plan for one item."""

    item: Item
    result: Result
    """What will have happened, if all goes well."""
    decision: Decision | None = None
    """None if there is nothing new to record."""
    relocation: Relocation | None = None


class Plan(NamedTuple):
    """A plan holds the steps for one batch."""

    steps: list[Step]
    revision: int
    """The revision of the journal that the model had learned up to."""


class _Batch(NamedTuple):
    """A batch holds what the journal says of some items."""

    items: Sequence[Item]
    staying: dict[int, str]
    """Why each item that may not move must stay."""
    earlier: dict[int, Decision]
    """The decisions that stand for those items, which are not ranked again."""
    earlier_documents: Mapping[int, Document]
    questions: list[Question]


def files_read_mail(settings: ProfileSettings, store: Store) -> bool:
    """Return whether the profile files mail once it has been read, instead of before."""
    return store.holds_mail and settings.file_mail == "read"


class Planner:
    """A planner serves one pass. It remembers the names it gave out, so a dry run gives the same.

    Its items are those in the inboxes, and the guesses that must be decided again.
    """

    def __init__(
        self,
        settings: ProfileSettings,
        store: Store,
        journal: Journal,
        learner: Callable[[], "Learner"],
        addresses: Addresses,
        backlog: bool,
    ) -> None:
        self._files_read_mail = files_read_mail(settings, store)
        self._settings = settings
        self._learner = learner
        self._store = store
        self._journal = journal
        self._backlog = backlog
        self.addresses = addresses
        self.twins = Twins(store, journal)

    @cached_property
    def decider(self) -> Decider:
        """Return this process's decider. A pass that has a worker decide never loads the model."""
        return Decider(self._settings, self._journal, self._learner(), self.addresses.destinations)

    def plan(self, items: Sequence[Item]) -> Plan:
        """Plan a step for each item in an inbox, and for each guess that must move."""
        batch = self._prepare(items)
        return self._plan(batch, self.decider.answer(batch.questions))

    def plans(
        self, batches: Iterable[Sequence[Item]], worker: RemoteDecider | None
    ) -> Iterator[Plan]:
        """Yield the plan of each batch. A worker decides later ones while the caller applies it.

        An empty batch says that the next is slow to come, so all before it are planned first.
        """
        if worker is None:
            yield from map(self.plan, filter(None, batches))
            return
        waiting: deque[tuple[_Batch, Callable[[], Answers]]] = deque()

        def all_but(newest: int) -> Iterator[Plan]:
            while len(waiting) > newest:
                batch, answers = waiting.popleft()
                yield self._plan(batch, answers())

        for items in batches:
            if items:
                batch = self._prepare(items)
                waiting.append((batch, worker.ask(batch.questions)))
            yield from all_but(_AHEAD_OF_A_WORKER if items else 0)
        with worker.ending():
            yield from all_but(0)

    def _plan(self, batch: _Batch, answers: Answers) -> Plan:
        choices = {choice.decision.item: choice for choice in answers.choices}
        steps = (self._step(item, batch, choices.get(item.id)) for item in batch.items)
        return Plan([step for step in steps if step], answers.revision)

    def _prepare(self, items: Sequence[Item]) -> _Batch:
        staying = {item.id: why for item in items if (why := self._why_it_stays(item))}
        earlier = self._journal.decisions.get(staying)
        to_rank = [item for item in items if item.id not in earlier and not item.needs_extraction]
        twins = self.twins.archived({item.digest for item in to_rank if not item.category})
        questions = [
            Question(
                item=item.id,
                digest=item.digest,
                name=self._store.file_name(self._arrival_key(item)),
                date=item.date,
                twin=None if item.category else twins.get(item.digest),
            )
            for item in to_rank
        ]
        documents = self._journal.documents(item for item in items if item.id in earlier)
        return _Batch(items, staying, earlier, documents, questions)

    def _arrival_key(self, item: Item) -> str:
        """Return an item's key in its inbox. A guess may since have been given a new name."""
        return (item.category and self._journal.moves.key_in_inbox(item.id, item.key)) or item.key

    def _step(self, item: Item, batch: _Batch, choice: Choice | None) -> Step | None:
        if item.category:
            return self._step_for_guess(item, choice) if choice else None
        location = self._store.locate(entry_of(item))
        if item.id in batch.earlier:
            held = Choice("held", None, batch.earlier[item.id]).held(batch.staying[item.id])
            document = batch.earlier_documents.get(item.id) or Document()
            date = self.addresses.destinations.date_of(document, held.decision.category)
            return Step(item, replace(held, date=date).result(location, repeated=True))
        if choice is None:
            return Step(item, Result(location, "waiting", "it is still being read"))
        if twin := self.twins.filed(item.digest):
            choice = choice.held_as_copy_of(twin)
        if item.id in batch.staying:
            choice = choice.held(batch.staying[item.id])
        if choice.path is not None:
            try:
                relocation = self._to_path(item, choice.path, choice.name, choice)
            except UsageError as error:
                choice = choice.held(f"{choice.decision.reason}, but {error}")
            else:
                return self._moving(relocation, choice)
        result = choice.result(location, repeated=item.ranked_revision >= 0)
        return Step(item, result, choice.decision)

    def _step_for_guess(self, item: Item, choice: Choice) -> Step | None:
        """Return the move that takes a guess back or elsewhere, or None if it may stay."""
        earlier = self._journal.decisions.get([item.id]).get(item.id)
        filing = self._journal.moves.filing_of(item.id)
        if not earlier or not filing or still_holds(earlier, choice.decision, bool(choice.path)):
            return None
        reason = f"it had followed a document that you have since taken out of {item.category}"
        choice = replace(choice, action="moved", decision=replace(choice.decision, reason=reason))
        name = choice.name or self._arrival_key(item)
        with contextlib.suppress(UsageError):
            if choice.path:
                return self._moving(self._to_path(item, choice.path, name, choice), choice)
            if inbox := self.addresses.folders.get(filing.source.folder):
                return self._moving(self.addresses.to_folder(item, inbox, name), choice)
        return None

    def _to_path(self, item: Item, path: str, name: str, choice: Choice) -> Relocation:
        return self.addresses.to_path(item, path, name, choice.naming, choice.category)

    def _moving(self, relocation: Relocation, choice: Choice) -> Step:
        item, category = relocation.item, relocation.folder.category
        destination = self._store.locate(relocation.target)
        if category:
            self.twins.add(item.digest, Twin(destination, category))
        result = choice.result(self._store.locate(entry_of(item)), destination)
        if not category:
            result = replace(result, category=None, also=())
        return Step(item, result, choice.decision, relocation)

    def _why_it_stays(self, item: Item) -> str | None:
        if item.state == "left":
            return "you said to leave it here"
        if item.state == "kept":
            return "you put it back in the inbox, so it is not filed again"
        if self._backlog:
            return None
        if item.state == "backlog":
            return "it is old mail, or may have been moved here; `sorterd sort --backlog` files it"
        was_seen = item.seen or item.seen_at  # People mark mail as unread to come back to it.
        if item.flagged or (was_seen and not self._files_read_mail):
            return "you have read or flagged it; `sorterd sort --backlog` files it"
        if self._files_read_mail and not item.seen:
            return "it is filed once you have read it"
        return None
