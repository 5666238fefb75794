"""Renews, with each retrain, the search index, its vectors and the series."""

from sorterd.journal import Journal
from sorterd.journal.state import StateFolder
from sorterd.model.inspection.similar import Comparer
from sorterd.model.model import Model
from sorterd.search.indexing import update_index
from sorterd.search.neighbours import save_vectors
from sorterd.series.discovery import record_series


def renew_index(state: StateFolder) -> None:
    """Update the search index. It suits a thread: SQLite does most of that without the GIL."""
    with Journal(state) as own:
        update_index(own)


def renew_by_products(journal: Journal, model: Model) -> None:
    if model.ids:
        save_vectors(journal.state.vectors, model.ids, Comparer(model).coordinates)
    else:
        journal.state.vectors.unlink(missing_ok=True)
    record_series(journal, model.ids, model.rows.counts)
