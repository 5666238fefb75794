"""Getting at a profile's working model from a command."""

import contextlib
from typing import TYPE_CHECKING

from sorterd.cli.context import complain
from sorterd.errors import SorterdError
from sorterd.numerics import import_numpy

if TYPE_CHECKING:
    from sorterd.sorter.learner import Learner
    from sorterd.sorter.sorter import Sorter


def working_model(sorter: "Sorter") -> "Learner":
    """Up to date with the journal. A saved model that cannot be used is built again."""
    import_numpy()
    from sorterd.model.storage import ModelError

    try:
        sorter.learner.catch_up()
    except ModelError as error:
        from sorterd.training.retraining import train

        complain(f"{error.cause}; building it again.")
        sorter.read_archive()
        train(sorter.profile, sorter.journal)
        sorter.learner.catch_up()
    return sorter.learner


def load_early(sorter: "Sorter") -> None:
    """While a scan is reading. Any trouble is left for `working_model` to find."""
    import_numpy()
    with contextlib.suppress(SorterdError):
        sorter.learner.load()
        if classifier := sorter.learner.model.classifier():
            classifier.warm_up()
