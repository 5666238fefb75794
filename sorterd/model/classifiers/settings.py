"""The config keys that choose and tune a classifier."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

ClassifierName = Literal["knn"]


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings:
    classifier: ClassifierName = "knn"
    neighbours: Annotated[int, Meta(ge=1)] = 30
    distance: Literal["cosine", "euclidean"] = "cosine"
    adapt_neighbours: bool = True
    """Narrow the vote for small archives and small folders. Off, kNN is equation 6.2 exactly."""
    seed: int = 0
