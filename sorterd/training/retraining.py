"""A retrain makes the next model from a snapshot of the journal, and installs it if it is sound."""

import time
from collections.abc import Iterable

from sorterd import measures
from sorterd.config.profile import Profile
from sorterd.errors import ModelError
from sorterd.journal import Journal
from sorterd.journal.copies import MergedDocuments, with_copies
from sorterd.journal.history import add_to_history
from sorterd.model import storage
from sorterd.model.model import Model
from sorterd.model.retraining import Retrained, retrain
from sorterd.system import locks
from sorterd.system.workers import in_background
from sorterd.training.by_products import renew_by_products, renew_index
from sorterd.training.runs import Run, bookmark, brief


def train(profile: Profile, journal: Journal, full: bool = False) -> tuple[Run, Model]:
    """Return the run and the model that it made. Sorting goes on meanwhile, with the old one."""
    with locks.hold(profile.state.model_lock):
        # Release 0.1.0 kept its model here. It is never read, and holds words of documents.
        for outdated in profile.state.root.glob("model.pickle*"):
            outdated.unlink()
        started, clock = time.time(), time.monotonic()
        # Before the items are listed: a label given in between is replayed, which does no harm.
        mark = bookmark(journal)
        # Ids go folder by folder, and the language is judged on the documents that come first.
        items = journal.readings.in_content_order(journal.items.present())
        documents = MergedDocuments(journal, items)
        previous = _previous(profile, journal)
        relabelled = journal.items.relabelled_since(previous.revision) if previous else []
        changed = [item.id for item in with_copies(journal, relabelled)]
        try:
            with in_background(lambda: renew_index(journal.state)):
                made = retrain(profile.settings, documents, previous, changed, full)
        except Exception:
            _forget_deleted(profile, previous, documents)
            raise
        working = previous is not None and previous.settings == made.model.settings
        rejected = made.worse and working
        if rejected:
            _forget_deleted(profile, previous, documents)
        else:
            made.model.set_folders(journal.folders.leaf_categories())
            made.model.revision, made.model.owner = mark.revision, journal.id
            storage.save(made.model, profile.state.model)
        renew_by_products(journal, made.model)
        labels = sum(item.state == "label" and item.id in documents for item in items)
        run = _measured(made, started, time.monotonic() - clock)._replace(
            result="rejected" if rejected else "kept", documents=len(documents), labels=labels
        )
        add_to_history(profile.state.history, run._asdict())
        with journal.transaction():
            if not rejected:
                journal.facts.set("model_made_at", started)
                journal.facts.revise()  # What is held deserves another look.
                mark = mark._replace(revision=mark.revision + 1)
            journal.facts.set("trained", {"at": started, "bookmark": mark})
    return run, made.model


def _previous(profile: Profile, journal: Journal) -> Model | None:
    try:
        model = storage.load(profile.state.model)
    except ModelError:
        return None
    return model if model.owner == journal.id else None


def _forget_deleted(profile: Profile, model: Model | None, present: Iterable[int]) -> None:
    """Take the words of deleted documents out of a working model that is to stay."""
    if model is not None:
        model.forget(set(model.ids).difference(present))
        terms = len(model.vocabulary)
        model.drop_unused_terms()
        if len(model.vocabulary) < terms:
            storage.save(model, profile.state.model)


def _measured(made: Retrained, at: float, seconds: float) -> Run:
    run = Run(at, round(seconds, 3), "kept", made.reason, made.method)
    if made.evaluation is None or len(made.model.categories) < 2:  # No choice could be wrong.
        return run
    held_out = made.evaluation
    summary = measures.summarise(held_out.truth, held_out.scores, held_out.categories)
    return run._replace(
        held_out=len(held_out.ids),
        measures=brief(summary | {"accuracy": held_out.accuracy}),
        previous_accuracy=made.previous_accuracy,
    )
