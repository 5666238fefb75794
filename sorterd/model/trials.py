"""Predictions made on the archive before the document was seen: the evidence for the budget."""

from typing import NamedTuple

from sorterd.model.verdicts import Ranking


class Trial(NamedTuple):
    item: int
    labels: tuple[str, ...]
    ranking: Ranking

    @property
    def right(self) -> bool:
        return bool(self.ranking.scores) and self.ranking.scores[0][0] in self.labels
