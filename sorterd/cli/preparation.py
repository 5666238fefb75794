"""Brings a sorter's journal and model up to date, as far as a command needs them."""

from typing import TYPE_CHECKING

from sorterd.cli.context import complain
from sorterd.console.terminal import count_of
from sorterd.errors import ModelError

if TYPE_CHECKING:
    from sorterd.sorter.scan.scanner import Scan
    from sorterd.sorter.sorter import Sorter

_DOWNLOAD_SECONDS = 300
"""The newest mail is enough to begin with. Later passes download the rest."""
_WORTH_WAITING_FOR = 20


def describe_download(scan: "Scan") -> str:
    """Return a sentence on the mail that a scan has left for later."""
    return (
        f"Yet to be downloaded: {count_of(scan.not_downloaded, 'older message')}. "
        "The daemon, or each `sorterd sort`, goes on with them."
    )


def read_everything(sorter: "Sorter", cluster: str | None) -> "Scan":
    """Scan every folder, and wait for the text of every archived document."""
    if cluster is not None:
        from sorterd.cluster.connection import joined
        from sorterd.cluster.extraction import read_on_cluster

        with joined(cluster):
            read_on_cluster(sorter)
    scan = sorter.scan(deep=True, download_seconds=_DOWNLOAD_SECONDS)
    sorter.read_archive()
    sorter.extraction.rereading.run()
    return scan


def working_model(sorter: "Sorter") -> None:
    """Bring the model up to date with the journal, and build it again if it cannot be used."""
    try:
        sorter.learner.catch_up()
    except ModelError as error:
        rebuild_model(sorter, error)


def rebuild_model(sorter: "Sorter", error: ModelError) -> None:
    """Say why the model cannot be used, and build it again."""
    from sorterd.training.retraining import train

    complain(f"{error.cause}; building it again.")
    sorter.read_archive()
    train(sorter.profile, sorter.journal)
    sorter.learner.catch_up()


def look_at_folders(sorter: "Sorter") -> None:
    """Notice what was moved, added or deleted while no daemon watched. No server is asked."""
    from sorterd.config.overlaps import is_url
    from sorterd.stores.base import StoreError
    from sorterd.system import locks

    items, extraction = sorter.journal.items, sorter.extraction
    if not locks.is_held(sorter.profile.state.daemon_lock) and not is_url(sorter.settings.archive):
        try:
            sorter.locate_all()
            if 0 < len(items.needing_extraction()) <= _WORTH_WAITING_FOR:
                extraction.resume()
                extraction.wait_for(set(extraction.pending))
        except StoreError as error:
            complain(f"{error} These results are as of the last pass.")
    if waiting := len(items.needing_extraction()):
        complain(
            f"the text of {count_of(waiting, 'document')} is yet to be read, by the next pass."
        )
