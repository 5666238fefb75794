"""Deciding about documents: the user's rules, then duplicates, then the model."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from sorterd.config.profile import ProfileSettings
from sorterd.documents import Document, Reading, Trouble
from sorterd.journal.decisions import Basis, Decision
from sorterd.model.verdicts import Ranking, Verdict
from sorterd.sorter.categories import Destinations
from sorterd.sorter.results import Action, Result
from sorterd.sorter.rules import first_match
from sorterd.stores.patterns import covers
from sorterd.terminal import short_path

if TYPE_CHECKING:
    from sorterd.sorter.learner import Learner


class Twin(NamedTuple):
    """An archived item with the very same content."""

    path: str
    location: str
    labelled_at: float = 0
    """When it turned up, if it was the user who filed it."""


class Case(msgspec.Struct, frozen=True, gc=False):
    item: int
    reading: Reading
    """Its document has the item's name and date."""
    twin: Twin | None = None


class Choice(msgspec.Struct, frozen=True, gc=False):
    action: Action
    path: str | None
    """The archive folder to move to."""
    decision: Decision

    def result(
        self, location: str, destination: str | None = None, repeated: bool = False
    ) -> Result:
        d = self.decision
        opinion = d.category, d.confidence, d.ranking, d.also
        return Result(location, self.action, d.reason, destination, *opinion, repeated)

    def held(self, reason: str) -> "Choice":
        return Choice("held", None, self.decision._replace(reason=reason))


class Decider:
    def __init__(
        self, settings: ProfileSettings, learner: "Learner", destinations: Destinations
    ) -> None:
        self._settings = settings
        self._learner = learner
        self._destinations = destinations

    def rank(self, documents: Sequence[Document]) -> list[Ranking]:
        return self._learner.model.rank(documents) if documents else []

    def decide(self, cases: Sequence[Case], rankings: Sequence[Ranking]) -> list[Choice]:
        verdicts = self._learner.gate.judge(rankings)
        return [self._choose(*each) for each in zip(cases, rankings, verdicts, strict=True)]

    def _choose(self, case: Case, ranking: Ranking, verdict: Verdict) -> Choice:
        document, trouble, note = case.reading.document, case.reading.trouble, case.reading.note
        best = ranking.scores[0][0] if ranking.scores and ranking.scores[0][1] > 0 else None
        reason = f"{verdict.reason} ({note})" if note else verdict.reason
        opinion = verdict.confidence, verdict.threshold, reason, ranking.scores, verdict.also
        decision = Decision(case.item, time.time(), "model", best, *opinion, ranking.signals)
        unreadable = decision._replace(basis="unreadable", reason=note) if trouble else None
        if unreadable and trouble == Trouble.INCOMPLETE:
            return Choice("waiting", None, unreadable)
        if match := first_match(self._settings.rules, document):
            rule, described = match
            if rule.folder is None:
                reason = f"{described} says to leave it"
                return Choice("held", None, decision._replace(basis="rule", reason=reason))
            path = self._destinations.path_for(rule.folder.strip("/"), document)
            return self._certain(decision, "rule", path, described)
        if case.twin:
            reason = f"a duplicate of {short_path(case.twin.location)}"
            return self._permitted(self._certain(decision, "duplicate", case.twin.path, reason))
        if unreadable:
            return Choice("held", None, unreadable)
        if best is None or not verdict.move:
            return Choice("held", None, decision)
        return self._permitted(
            Choice("moved", self._destinations.path_for(best, document), decision)
        )

    def _certain(self, decision: Decision, basis: Basis, path: str, reason: str) -> Choice:
        category = self._destinations.category_of(path)
        changed = decision._replace(basis=basis, category=category, confidence=1.0, also=())
        return Choice("moved", path, changed._replace(reason=reason))

    def _permitted(self, choice: Choice) -> Choice:
        patterns, category = self._settings.suggest_only, choice.decision.category
        if covers(patterns, category, choice.path):
            return choice.held(f"{category} is suggest-only: {choice.decision.reason}")
        return choice
