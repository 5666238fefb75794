"""These records hold what the model says of a document, and what became of the document.

The module does not import numpy, so that quick commands can use it.
"""

from typing import NamedTuple

RECENT_OUTCOMES = 200
"""The gate looks this far back for a burst of like arrivals that come one by one."""


class Signals(NamedTuple):
    """The gate judges by these numbers how far a ranking can be trusted."""

    best: float = 0.0
    """The highest score."""
    second: float = 0.0
    """The highest score of a rival, which a mere second label is not."""
    similarity: float = 0.0
    """How much the document is like those in its first choice."""
    examples: float = 0.0
    """How many documents the first choice had."""
    marks: float = 1.0
    """The share that it has of the terms which tell the first choice from folders like it."""
    agreement: float = 1.0
    """The share of its nearest neighbours that are in the first choice."""
    by_name: float = 0.0
    """How far its name favours the first choice, where the text leaves doubt."""


class Ranking(NamedTuple):
    """A ranking is the model's opinion of one document."""

    scores: list[tuple[str, float]]
    """The top five categories with their scores, best first."""
    signals: Signals

    @property
    def choice(self) -> str | None:
        """Return the first choice, or None if no category scored above zero."""
        return self.scores[0][0] if self.scores and self.scores[0][1] > 0 else None


class Prediction(NamedTuple):
    """This is how one archived document was ranked while it was hidden from the model."""

    item: int
    labels: tuple[str, ...]
    ranking: Ranking
    in_time_order: bool
    """True if the model knew only earlier documents, False if it knew all unrelated ones."""

    @property
    def right(self) -> bool:
        return self.ranking.choice in self.labels


class Verdict(NamedTuple):
    """A verdict says whether a ranking is sure enough to act on."""

    move: bool
    confidence: float
    """The probability that the first choice is right."""
    threshold: float
    also: tuple[str, ...]
    """The further categories that are over the threshold."""
    reason: str


class Outcome(NamedTuple):
    """An outcome is a past decision, with what the user did about it."""

    item: int
    category: str
    """The first choice at the time."""
    stored_signals: tuple[float, ...]
    """The fields of `Signals`. Decisions of an earlier release lack the last ones."""
    confidence: float
    moved: bool
    right: bool | None
    """None for a move that was not corrected, which the user may never have looked at."""
    decided_at: float
    judged_at: float | None

    @property
    def signals(self) -> Signals:
        return Signals(*self.stored_signals)

    @property
    def known_at(self) -> tuple[float, int]:
        """Return a key that sorts outcomes by when they became known."""
        return self.judged_at or self.decided_at, self.item


class Standing(NamedTuple):
    """This says how the misfile budget stands."""

    threshold: float
    proven: bool
    """Whether there is enough evidence to say that the budget holds."""
    suspended: tuple[str, ...]
    """The categories that have drawn corrections and must earn their autonomy back."""
    summary: str
    """One plain sentence for `status`."""
    notes: tuple[str, ...] = ()
    """Further sentences, on the folders that are held back and on what would help."""
