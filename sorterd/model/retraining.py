"""Builds the next model, by SVD update or afresh, and tries it on documents it has not seen."""

import copy
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sorterd.documents import Document
from sorterd.model.features.embeddings import Embedder
from sorterd.model.features.rows import DOCUMENTS_AT_A_TIME, Rows, read_archive, read_rows, stack
from sorterd.model.features.space import Features
from sorterd.model.held_out import HeldOut, clearly_worse, evaluate, newest_rows
from sorterd.model.matrices import Mask
from sorterd.model.model import Model
from sorterd.model.settings import ModelSettings
from sorterd.model.storage import give_back_pages
from sorterd.model.text.vocabulary import Vocabulary
from sorterd.system.memory import trim_heap

_LEAST_HELD_OUT = 3
_ENOUGH_TO_COMPARE = 10
_CHEAP_TO_COMPUTE = 2000
_CHEAP_TO_CLASSIFY_TWICE = 5000
_CHEAP_TO_COPY = 20_000
_MOST_REMOVED_SHARE = 0.1


@dataclass(frozen=True)
class Retrained:
    """This is the next model, with how it was made and how well it does."""

    model: Model
    """It has every document, the held-out ones too. Its `revision` is the caller's to set."""
    method: Literal["update", "rebuild"]
    reason: str
    evaluation: HeldOut | None = None
    """None if the archive is too small, or is large and has no new label to try an update on."""
    previous_accuracy: float | None = None
    """On the same documents, with the same labels to go by; None if it had seen any of them."""
    worse: bool = False
    """Whether it lost to the previous model by more than chance explains."""


@dataclass
class _Archive:
    """Holds what a retrain is to learn, both as documents and as counted rows."""

    settings: ModelSettings
    documents: Mapping[int, Document]
    changed: Collection[int]
    vocabulary: Vocabulary
    rows: Rows

    def hold_out(self, previous: Model | None, *, may_fit: bool) -> tuple[Mask, bool]:
        """Return the rows to evaluate on, and whether they are all new to `previous`.

        Others can be used only by fitting a model without them, which a large update must avoid.
        In a large archive they are moved to the end, so that the rest need not be copied.
        """
        rows, none = self.rows, np.zeros(len(self.rows), np.bool_)
        held = newest_rows(rows, previous.features.changes(rows)[0]) if previous else none
        all_new = bool(held.sum() >= _ENOUGH_TO_COMPARE) or not may_fit
        if not all_new:
            newest = newest_rows(rows, ~none)
            held = newest if newest.sum() >= _LEAST_HELD_OUT else none
        if len(rows) > _CHEAP_TO_COPY and held.any():
            self.rows, held = rows.at(np.argsort(held, kind="stable")), np.sort(held)
        return held, all_new

    def documents_at(self, chosen: Mask) -> dict[int, Document]:
        return {key: self.documents[key] for key in self.rows.ids[chosen].tolist()}

    def without(self, held: Mask) -> Model:
        """Return a model that is fitted afresh to all but the held rows, and is ready to rank."""
        return Model.with_classifier(self.settings, self.vocabulary, self.rows.only(~held))

    def updated(self, earlier: Model, rows: Rows) -> Model:
        model = Model(self.vocabulary, rows, earlier.features.maintained(rows))
        model.reuse_classifier_of(earlier)
        return model


def retrain(
    settings: ModelSettings,
    documents: Mapping[int, Document],
    previous: Model | None = None,
    changed: Collection[int] = (),
    full: bool = False,
) -> Retrained:
    """Return the model of all the `documents`. `previous` is left as it is.

    `changed` are the ids added, relabelled or edited since `previous` was made. An update reads
    only those, and any that `previous` lacks.
    """
    settings = settings.for_model()
    reason = _why_rebuild(settings, previous, len(documents), full)
    if previous is not None and not reason:
        archive = _Archive(settings, documents, changed, *_revised(previous, documents, changed))
        give_back_pages()  # The previous rows have been copied.
        if not (reason := _drift(previous.features, archive.rows)):
            made = _update(archive, previous)
            give_back_pages()
            trim_heap()
            if previous.features.changes(archive.rows)[1]:
                made.model.drop_unused_terms()
            return made
    embedder = Embedder(settings.semantic_model)
    if previous is not None and previous.settings.semantic_model == settings.semantic_model:
        embedder = previous.rows.embedder(settings.semantic_model)
    archive = _Archive(settings, documents, changed, *read_archive(settings, documents, embedder))
    return _rebuild(archive, previous, reason)


def _update(archive: _Archive, previous: Model) -> Retrained:
    held, all_new = archive.hold_out(previous, may_fit=len(archive.rows) <= _CHEAP_TO_COMPUTE)
    rows, baseline = archive.rows, _baseline(archive, held, previous if all_new else None)
    candidate = None
    if held.any() and all_new:
        candidate = archive.updated(previous, rows.only(~held))
        candidate.classifier()
    elif held.any():
        candidate = archive.without(held)
    model = archive.updated(candidate if candidate and all_new else previous, rows)
    unseen, gone = previous.features.changes(rows)
    made = Retrained(model, "update", f"documents: {int(unseen.sum()):,} new, {gone:,} gone")
    return _evaluated(made, archive, held, candidate, baseline)


def _rebuild(archive: _Archive, previous: Model | None, reason: str) -> Retrained:
    """Fit afresh. In a large archive, the model that was evaluated takes in the held-out rows."""
    held, all_new = archive.hold_out(previous, may_fit=True)
    rows, baseline = archive.rows, _baseline(archive, held, previous if all_new else None)
    candidate = archive.without(held) if held.any() else None
    if candidate and len(rows) > _CHEAP_TO_COMPUTE:
        model = Model(archive.vocabulary, rows, candidate.features.maintained(rows, "update"))
        if len(rows) > _CHEAP_TO_CLASSIFY_TWICE:
            model.reuse_classifier_of(candidate)
    else:
        model = Model(archive.vocabulary, rows, Features.fit(archive.settings, rows))
    return _evaluated(Retrained(model, "rebuild", reason), archive, held, candidate, baseline)


def _baseline(archive: _Archive, held: Mask, rival: Model | None) -> HeldOut | None:
    """Return how the rival does on the held rows. It goes first, while memory is still free."""
    if rival is None or not held.any():
        return None
    held_out, semantic_model = archive.documents_at(held), rival.settings.semantic_model
    embedder = Embedder(semantic_model)
    if semantic_model == archive.settings.semantic_model:
        embedder = archive.rows.embedder(semantic_model)
    baseline = evaluate(_caught_up(rival, archive, held_out), held_out, embedder)
    give_back_pages()
    return baseline


def _evaluated(
    made: Retrained,
    archive: _Archive,
    held: Mask,
    candidate: Model | None,
    baseline: HeldOut | None,
) -> Retrained:
    """Add how the candidate, which lacks the held rows, does on those rows."""
    if candidate is None:
        return made
    embedder = archive.rows.embedder(archive.settings.semantic_model)
    evaluation = evaluate(candidate, archive.documents_at(held), embedder)
    if baseline is None:
        return replace(made, evaluation=evaluation)
    worse = clearly_worse(evaluation.right, baseline.right)
    return replace(made, evaluation=evaluation, previous_accuracy=baseline.accuracy, worse=worse)


def _why_rebuild(settings: ModelSettings, previous: Model | None, size: int, full: bool) -> str:
    if previous is None:
        return "there was no model"
    if full:
        return "a full rebuild was asked for"
    if previous.settings != settings:
        return "the settings changed"
    if settings.lsi_maintenance == "recompute":
        return "lsi_maintenance is recompute"
    detected_from = previous.vocabulary.detected_from
    if settings.language == "auto" and 2 * detected_from < min(size, DOCUMENTS_AT_A_TIME):
        return "the language was detected from too few documents"
    return ""


def _drift(features: Features, rows: Rows) -> str:
    """Return why an update would stray too far from the true SVD, if it would."""
    unseen, gone = features.changes(rows)
    added, removed = features.added + int(unseen.sum()), features.removed + gone
    since = f"since the last full computation, of {features.computed_from:,}"
    if removed > _MOST_REMOVED_SHARE * features.computed_from:
        return f"{removed:,} documents were deleted or edited {since}"
    if added > features.computed_from:
        return f"{added:,} documents were added {since}"
    return ""


def _revised(
    previous: Model, documents: Mapping[int, Document], changed: Collection[int]
) -> tuple[Vocabulary, Rows]:
    """Return the rows of `documents`, taking from `previous` those that have not changed."""
    vocabulary = copy.copy(previous.vocabulary)
    stale = _stale(previous, documents, changed)
    embedder = previous.rows.embedder(previous.settings.semantic_model)
    fresh = read_rows(((key, documents[key]) for key in stale), vocabulary, embedder)
    kept = previous.rows.only(np.isin(previous.rows.ids, list(set(documents).difference(stale))))
    return vocabulary, stack([kept, fresh], len(vocabulary))


def _stale(
    previous: Model, documents: Mapping[int, Document], changed: Collection[int]
) -> list[int]:
    current = set(previous.ids).difference(changed)
    return [key for key in documents if key not in current]


def _caught_up(previous: Model, archive: _Archive, held_out: Collection[int]) -> Model:
    """Return `previous` as it would go on working, but without the held-out documents."""
    model, documents = previous.copy(), archive.documents
    stale = _stale(previous, documents, archive.changed)
    model.learn({key: documents[key] for key in stale if key not in held_out})
    model.forget(set(previous.ids).difference(documents).union(held_out))
    return model
