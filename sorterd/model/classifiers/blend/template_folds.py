"""Cross-validates the templates. Their weights depend on the labels, so each fold is a new fit."""

import numpy as np

from sorterd.model.classifiers.blend.profiles import Profile, profiles_of
from sorterd.model.classifiers.blend.templates import Templates
from sorterd.model.classifiers.blend.window import ARRIVING_TOGETHER
from sorterd.model.features.rows import Rows
from sorterd.model.matrices import Dense, Positions
from sorterd.model.text.leading import Hashes
from sorterd.model.validation.chronology import Chronology

_FOLDS = 10
_ENOUGH_TO_TELL = 150
_MOST_STEPS_IN_TIME = 20


class TemplateFolds:
    """Matches the newest `count` labelled rows, each with templates that were fitted without it."""

    def __init__(self, rows: Rows, names: Hashes, past: Chronology, count: int) -> None:
        folds = np.append(np.full(len(past.order) - count, -1), _folds(rows, past, count))
        self.scores = np.zeros((count, len(rows.categories)), np.float32)
        self.trust = np.zeros((count, 1), np.float32)
        self._fitted = []
        profiles: list[Profile] = []
        of_files = rows.are_files
        for fold in np.unique(folds[-count:])[::-1]:
            if (folds > fold).sum() >= _ENOUGH_TO_TELL and self.trust.sum() < 1:
                break  # The archive is prose, and the other folds would show no template either.
            seen = folds < fold if past.supports_time_order else folds != fold
            profiles = profiles_of(rows, past.order[seen], profiles)
            templates = Templates.fit(profiles, names, of_files=of_files)
            tested = folds[-count:] == fold
            match = templates.match(rows.leading[past.order[folds == fold]])
            self.scores[tested], self.trust[tested] = match.scores, match.trust
            self._fitted.append((tested, templates, match))

    def marks(self, folders: Positions, *, of_paperwork: bool) -> Dense:
        """Return the share that each row has of the marks of the folder given for it."""
        marks = np.ones(len(folders), np.float32)
        for tested, templates, match in self._fitted:
            marks[tested] = templates.marks(match, folders[tested], of_paperwork=of_paperwork)
        return marks


def _folds(rows: Rows, past: Chronology, count: int) -> Positions:
    if past.supports_time_order:
        batches = -(-count // ARRIVING_TOGETHER)
        return np.arange(count) // (ARRIVING_TOGETHER * -(-batches // _MOST_STEPS_IN_TIME))
    # Dealing the groups out folder by folder keeps those of a small folder in different folds.
    _, firsts, groups = np.unique(past.groups[-count:], return_index=True, return_inverse=True)
    folders = rows.labels[past.order[-count:][firsts]].argmax(axis=1)
    return np.argsort(np.argsort(folders, kind="stable"))[groups] % _FOLDS
