"""Decides about a ranked document: duplicates stay, then the user's rules apply, then the gate."""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec.structs import replace

from sorterd.config.profile import ProfileSettings
from sorterd.console.terminal import short_path
from sorterd.dates.own_date import OwnDate
from sorterd.documents import Document, Reading, Trouble
from sorterd.journal import Journal
from sorterd.journal.tables.decisions import Decision
from sorterd.journal.tables.readings import placed
from sorterd.model.verdicts import RECENT_OUTCOMES, Ranking, Verdict
from sorterd.sorter.destinations.placement import Destinations, Placement
from sorterd.sorter.plan.blank_files import is_blank
from sorterd.sorter.plan.leaving import describe, leave_rules
from sorterd.sorter.plan.rules import first_match
from sorterd.sorter.plan.twins import Twin
from sorterd.sorter.results import Action, Result
from sorterd.stores.patterns import covers

if TYPE_CHECKING:
    from sorterd.sorter.plan.learner import Learner

_CHARACTERS_AT_ONCE = 2**24
"""Ranking needs many bytes for each character, so a batch of long documents is cut up."""


class Question(msgspec.Struct, frozen=True, gc=False):
    """A question names an item to decide about, whose text is in the journal."""

    item: int
    digest: bytes
    name: str
    date: float
    twin: Twin | None


class Case(msgspec.Struct, frozen=True, gc=False):
    """A case is all that a decision about one item rests on."""

    item: int
    reading: Reading
    document: Document
    """The reading's document, with the item's own name and date."""
    twin: Twin | None = None


class Choice(msgspec.Struct, frozen=True, gc=False):
    """A choice says what to do with one item, and the decision to record."""

    action: Action
    path: str | None
    """The archive folder to move to."""
    decision: Decision
    date: OwnDate | None = None
    name: str = ""
    """The file's new name, or nothing if it keeps its own."""
    naming: str = ""
    """Why it gets that name."""
    periods: tuple[str, ...] = ()
    """The folders to choose from, if it is held because its period is in doubt."""
    category: str | None = None
    """The category that `path` has, or will have once it is made."""

    def result(
        self, location: str, destination: str | None = None, repeated: bool = False
    ) -> Result:
        """Return what the user is told if the choice is carried out."""
        decision = self.decision
        # A rule that says to leave an item decides on no category.
        first_choice = next((name for name, score in decision.ranking[:1] if score > 0), None)
        return Result(
            path=location,
            action=self.action,
            reason=decision.reason,
            destination=destination,
            category=decision.category or first_choice,
            confidence=decision.confidence,
            ranking=decision.ranking,
            also=decision.also,
            repeated=repeated,
            date=self.date.day if self.date else None,
            periods=self.periods,
        )

    def held(self, reason: str) -> "Choice":
        """Return the same ranking, but with the item left in its inbox."""
        return Choice("held", None, replace(self.decision, reason=reason), self.date)

    def held_as_copy_of(self, twin: Twin) -> "Choice":
        """Return the choice for an exact copy, which stays: people copy a file out to use it."""
        decision = replace(self.decision, basis="duplicate", category=twin.category, also=())
        return replace(self, decision=decision).held(f"a duplicate of {short_path(twin.location)}")


class Answers(NamedTuple):
    """These are the choices for a batch of questions."""

    choices: list[Choice]
    revision: int
    """The revision of the journal that the model had learned up to."""


class Decider:
    """A decider serves one pass, with a learner that has caught up. It only reads the journal."""

    def __init__(
        self,
        settings: ProfileSettings,
        journal: Journal,
        learner: "Learner",
        destinations: Destinations,
    ) -> None:
        self._rules = [*settings.rules, *leave_rules(journal)]
        self._settings = settings
        self._readings = journal.readings
        self._model, self._gate, self._revision = learner.model, learner.gate, learner.revision
        self._recent = learner.outcomes(RECENT_OUTCOMES)
        self._destinations = destinations

    def answer(self, questions: Sequence[Question]) -> Answers:
        """Decide about each of these items that still has a reading."""
        readings = self._readings.get({each.digest for each in questions})
        cases = [
            Case(each.item, reading, placed(reading.document, each.name, each.date), each.twin)
            for each in questions
            if (reading := readings.get(each.digest))
        ]
        return Answers(self.decide(cases), self._revision)

    def decide(self, cases: Sequence[Case]) -> list[Choice]:
        """Rank the cases, and return a choice for each."""
        rankings = [each for some in _portions(cases) for each in self._model.rank(some)]
        judged = zip(cases, rankings, self._gate.judge(rankings, self._recent), strict=True)
        return [self._dated(case, self._choose(case, r, v)) for case, r, v in judged]

    def _choose(self, case: Case, ranking: Ranking, verdict: Verdict) -> Choice:
        trouble, note = case.reading.trouble, case.reading.note
        best = next((category for category, score in ranking.scores[:1] if score > 0), None)
        decision = Decision(
            item=case.item,
            decided_at=time.time(),
            basis="model",
            category=best,
            confidence=verdict.confidence,
            threshold=verdict.threshold,
            reason=f"{verdict.reason} ({note})" if note else verdict.reason,
            ranking=ranking.scores,
            also=verdict.also,
            signals=ranking.signals,
        )
        if trouble == Trouble.INCOMPLETE:
            return Choice("waiting", None, replace(decision, basis="unreadable", reason=note))
        rule, described = first_match(self._rules, case.document) or (None, "")
        if rule and rule.leave:
            reason = f"{described} says to leave it"
            if rule not in self._settings.rules:
                reason = f"you said on the review page to leave all {describe(rule)}"
            left = replace(decision, basis="rule", category=None, reason=reason)
            return Choice("held", None, left)
        if case.twin:
            return Choice("held", None, decision).held_as_copy_of(case.twin)
        if rule:
            placement = self._destinations.place_by_rule(rule, case.document)
            category = self._destinations.category_of(placement.path)
            ruled = replace(decision, basis="rule", category=category, confidence=1.0, also=())
            return self._placed(replace(ruled, reason=described), placement)
        if trouble:
            return Choice("held", None, replace(decision, basis="unreadable", reason=note))
        if is_blank(case.document):
            reason = f"{note or 'it has no text'}, and its name says nothing about it"
            return Choice("held", None, replace(decision, reason=reason))
        if best is None or not verdict.move:
            return Choice("held", None, decision)
        return self._permitted(
            self._placed(decision, self._destinations.place(best, case.document))
        )

    def _dated(self, case: Case, choice: Choice) -> Choice:
        """Return the choice with the document's own date, which is reported even if it is held."""
        if choice.date:
            return choice
        date = self._destinations.date_of(case.document, choice.decision.category)
        return replace(choice, date=date)

    def _permitted(self, choice: Choice) -> Choice:
        patterns, category = self._settings.suggest_only, choice.decision.category
        if covers(patterns, category, choice.path):
            return choice.held(f"{category} is suggest-only: {choice.decision.reason}")
        return choice

    def _placed(self, decision: Decision, placement: Placement) -> Choice:
        """Return the choice to move a document as placed, or to hold it for its period."""
        if not placement.doubt:
            path, date, name = placement.path, placement.date, placement.name
            category = self._destinations.category_of(path)
            return Choice("moved", path, decision, date, name, placement.naming, category=category)
        reason = f"it belongs in {decision.category}, but its period is in doubt: {placement.doubt}"
        held = replace(decision, reason=reason)
        return Choice("held", None, held, placement.date, periods=placement.periods)


def _portions(cases: Sequence[Case]) -> Iterator[list[Document]]:
    """Yield the cases' documents, in lists of a bounded length of text."""
    portion: list[Document] = []
    size = 0
    for case in cases:
        portion.append(case.document)
        size += len(case.document.text)
        if size >= _CHARACTERS_AT_ONCE:
            yield portion
            portion, size = [], 0
    if portion:
        yield portion
