"""Bundles what a classifier needs in order to make its own vectors."""

from typing import NamedTuple

from sorterd.model.features.folded import Folded
from sorterd.model.features.rows import Rows
from sorterd.model.features.space import Features
from sorterd.model.text.vocabulary import Vocabulary


class Corpus(NamedTuple):
    """Holds rows with all that describes them."""

    rows: Rows
    features: Features
    vocabulary: Vocabulary
    names: Rows
    """A row for the path of each category: those with documents, and then the empty ones."""
    folded: Folded
    """The coordinates that the model has at hand, which need not be computed again."""
