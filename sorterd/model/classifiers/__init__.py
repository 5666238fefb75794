"""The classifiers by name, each imported only when it is used."""

import pkgutil
from typing import TYPE_CHECKING, Literal, NamedTuple

from sorterd.model.classifiers.settings import ClassifierSettings

if TYPE_CHECKING:
    from sorterd.model.classifiers.base import Classifier

Space = Literal["counts", "weighted", "lsi", "fields"]


class Method(NamedTuple):
    implementation: str
    spaces: tuple[Space, ...]
    """The spaces that it can work in, the one that it prefers first."""


METHODS = {
    "knn": Method("sorterd.model.classifiers.knn:NearestNeighbours", ("lsi", "weighted")),
}


def make_classifier(settings: ClassifierSettings) -> "Classifier":
    made: Classifier = pkgutil.resolve_name(METHODS[settings.classifier].implementation)(settings)
    return made
