"""Reading a whole archive, here or on a cluster."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sorterd.sorter.scanner import Scan
    from sorterd.sorter.sorter import Sorter


def read_everything(sorter: "Sorter", cluster: str | None) -> "Scan":
    if cluster is not None:
        from sorterd.cluster import joined
        from sorterd.sorter.spreading import read_on_cluster

        with joined(cluster):
            read_on_cluster(sorter)
    sorter.intake.meanwhile = lambda: importlib.import_module("sorterd.training.retraining")
    scan = sorter.scan(deep=True)
    sorter.read_archive()
    return scan
