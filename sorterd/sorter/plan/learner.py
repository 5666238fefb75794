"""The working model is the saved one, plus the labels that the journal has gained since."""

import contextlib
import time

from sorterd.config.profile import Profile
from sorterd.errors import ModelError
from sorterd.journal import Journal
from sorterd.journal.copies import MergedDocuments, folders_of_content, with_copies
from sorterd.model import storage
from sorterd.model.gate.evidence import MOST_ROWS
from sorterd.model.gate.gate import Gate
from sorterd.model.model import Model
from sorterd.model.verdicts import Outcome
from sorterd.sorter.scan.backlog import LARGEST_PILE
from sorterd.system import locks

_WORTH_SAVING_SECONDS = 1.0
_ROWS_SAVED_A_SECOND = 40_000


class Learner:
    """Keeps a model and its gate up to date. A retrain may replace the model file at any time."""

    model: Model
    gate: Gate

    def __init__(self, profile: Profile, journal: Journal) -> None:
        self._profile = profile
        self._journal = journal
        self._loaded_version: tuple[int, int, int] | None = None
        self.revision = -1
        """The revision of the journal that `model` and `gate` have learned up to."""

    def catch_up(self) -> None:
        """Learn what is new, and record how the budget then stands."""
        if self.learn():
            self._journal.facts.set("standing", self.gate.standing()._asdict())

    def learn(self) -> bool:
        """Learn what the saved model does not know, and return whether the gate is a new one.

        Raise `ModelError` if the saved model cannot be used.
        """
        revision = self._journal.facts.revision()
        if self._loaded_version is None or self._file_version() != self._loaded_version:
            self._load()
        if has_pile := self._learn_from_pile():
            with self._journal.transaction():
                revision = self._journal.facts.revise()  # What is held deserves another look.
        if revision == self.revision:
            return False
        started = time.thread_time()
        self._replay(revision)
        worth_saving = max(_WORTH_SAVING_SECONDS, len(self.model.rows) / _ROWS_SAVED_A_SECOND)
        if has_pile or time.thread_time() - started > worth_saving:
            self._save()
        self.gate = Gate(self._profile.settings, self.model, self.outcomes())
        self.revision = revision
        return True

    def outcomes(self, limit: int = MOST_ROWS) -> list[Outcome]:
        """Return what became of the latest decisions about folders that still exist.

        A choice was right if the user keeps that content there too, whichever copy is the item.
        """
        categories = set(self.model.categories)
        outcomes = self._journal.decisions.outcomes(limit, Outcome)
        kept_in = folders_of_content(self._journal, (o.item for o in outcomes if o.right is False))
        return [
            each._replace(right=True) if each.category in kept_in.get(each.item, ()) else each
            for each in outcomes
            if each.category in categories
        ]

    def _load(self) -> None:
        path, version = self._profile.state.model, self._file_version()
        model = storage.load(path)
        if model.owner != self._journal.id:
            raise ModelError(path, "was made for another journal")
        if model.settings != self._profile.settings.for_model():
            raise ModelError(path, "was made with other settings")
        self.model, self.revision, self._loaded_version = model, -1, version

    def _learn_from_pile(self) -> bool:
        """Give a model with few labels a sample of the inboxes. Return whether it took one."""
        if not self.model.wants_unlabelled(LARGEST_PILE):
            return False
        known = set(self.model.ids)
        items = self._journal.items.in_inboxes()
        pile = [item for item in items if not item.needs_extraction and item.id not in known]
        if wanted := self.model.wants_unlabelled(len(pile)):
            sample = sorted(pile, key=lambda item: item.digest)[:LARGEST_PILE]
            self.model.learn(self._journal.documents(sample))
        return wanted

    def _replay(self, revision: int) -> None:
        items = with_copies(
            self._journal, self._journal.items.relabelled_since(self.model.revision)
        )
        labels = MergedDocuments(self._journal, [item for item in items if item.state == "label"])
        if withdrawn := [item.id for item in items if item.id not in labels]:
            self.model.forget(withdrawn)
        if labels:
            self.model.learn(labels)
        self.model.set_folders(self._journal.folders.leaf_categories())
        self.model.classifier()
        self.model.revision = revision

    def _save(self) -> None:
        """Spare the next process this work, unless a retrain has made or is making a new model."""
        state = self._profile.state
        with contextlib.suppress(OSError), locks.hold(state.model_lock, wait=False):
            if self._file_version() == self._loaded_version:
                storage.save(self.model, state.model)
                self._loaded_version = self._file_version()

    def _file_version(self) -> tuple[int, int, int] | None:
        try:
            found = self._profile.state.model.stat()
        except OSError:
            return None
        return found.st_ino, found.st_size, found.st_ctime_ns
