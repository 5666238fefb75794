"""The working model: the saved one, and the lessons that the journal has had since."""

import contextlib
import time

from sorterd.config.profile import Profile
from sorterd.journal import Journal, locks
from sorterd.model import storage
from sorterd.model.gate import Gate
from sorterd.model.model import Model
from sorterd.model.storage import ModelError
from sorterd.model.verdicts import Outcome

_OUTCOMES = 3000
_WORTH_SAVING_SECONDS = 1.0


class Learner:
    model: Model
    gate: Gate

    def __init__(self, profile: Profile, journal: Journal) -> None:
        self._profile = profile
        self._journal = journal
        self._file: tuple[int, int, int] | None = None
        self.revision = -1
        """The journal's, as far as `model` and `gate` know of it."""

    def load(self) -> None:
        """Take up the saved model if it is new. Raises `ModelError` if it must be built again."""
        file = self._saved_file()
        if file is None or file != self._file:
            self._load()
            self._file, self.revision = file, -1

    def catch_up(self) -> None:
        """`load`, and learn what the saved model does not know."""
        revision = self._journal.facts.revision()
        self.load()
        if revision == self.revision:
            return
        started = time.monotonic()
        self._replay(revision)
        if time.monotonic() - started > _WORTH_SAVING_SECONDS:
            self._save()
        self.gate = Gate(self._profile.settings, self.model, self.outcomes())
        self.revision = revision
        self._journal.facts.set("standing", self.gate.standing()._asdict())

    def outcomes(self) -> list[Outcome]:
        """Without those for folders that the user has since done away with."""
        categories = set(self.model.categories)
        outcomes = map(Outcome._make, self._journal.decisions.outcomes(_OUTCOMES))
        return [outcome for outcome in outcomes if outcome.category in categories]

    def _load(self) -> None:
        path = self._profile.state.model
        model = storage.load(path)
        if model.owner != self._journal.id:
            raise ModelError(path, "was made for another journal")
        if model.settings != self._profile.settings.for_model():
            raise ModelError(path, "was made with other settings")
        self.model = model

    def _replay(self, revision: int) -> None:
        items = self._journal.items.taught_since(self.model.revision)
        labels = self._journal.documents(item for item in items if item.state == "label")
        if withdrawn := [item.id for item in items if item.id not in labels]:
            self.model.forget(withdrawn)
        if labels:
            self.model.learn(labels)
        self.model.classifier()
        self.model.revision = revision

    def _save(self) -> None:
        """Spare the next process a slow replay, unless a retrain is making a better model."""
        state = self._profile.state
        with contextlib.suppress(OSError), locks.hold(state.model_lock, wait=False):
            if self._saved_file() == self._file:
                storage.save(self.model, state.model)
                self._file = self._saved_file()

    def _saved_file(self) -> tuple[int, int, int] | None:
        try:
            found = self._profile.state.model.stat()
        except OSError:
            return None
        return found.st_ino, found.st_size, found.st_ctime_ns
