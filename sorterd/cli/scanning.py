"""Reading a whole archive, here or on a cluster."""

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
    scan = sorter.scan(deep=True)
    sorter.read_archive()
    return scan
