"""What the model says of a document, and what became of it. Free of numpy, for quick commands."""

from typing import NamedTuple


class Signals(NamedTuple):
    """The meaning of `Ranking.signals`."""

    best: float = 0.0
    second: float = 0.0
    """The two highest scores."""
    likeness: float = 0.0
    """How much it is like the documents in its first choice."""
    examples: float = 0.0
    """How many of those there were."""


class Ranking(NamedTuple):
    """The model's opinion of one document."""

    scores: list[tuple[str, float]]
    """(category, score), best first: the top five, or all there are."""
    signals: tuple[float, ...]
    """What the gate needs in order to tell how far to trust it. Stored with the decision."""


class Verdict(NamedTuple):
    """Whether a ranking is sure enough to act on."""

    move: bool
    confidence: float
    """The probability that the first choice is right."""
    threshold: float
    also: tuple[str, ...]
    """The further categories that are over the threshold."""
    reason: str


class Outcome(NamedTuple):
    """A past decision, and what the user did about it."""

    item: int
    category: str
    """The first choice at the time."""
    signals: tuple[float, ...]
    confidence: float
    moved: bool
    right: bool | None
    """None for a move that was left standing, which the user may never have looked at."""
    decided_at: float
    judged_at: float | None


class Standing(NamedTuple):
    """How the misfile budget stands."""

    threshold: float
    proven: bool
    """Whether there is enough evidence to say that the budget holds."""
    suspended: tuple[str, ...]
    """Categories that have drawn corrections and must earn their autonomy back."""
    summary: str
    """One plain sentence for `status`."""
