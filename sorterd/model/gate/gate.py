"""The gate decides whether a ranking is sure enough to act on, within the user's misfile budget."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sorterd.console.terminal import count_of
from sorterd.model.gate.budget import affordable_cut, affordable_mean, clear_match, over_budget
from sorterd.model.gate.calibration import Calibration
from sorterd.model.gate.confusion import confused_folders
from sorterd.model.gate.evidence import DECIDED_BY_NAME, Evidence, signal_table
from sorterd.model.gate.novelty import burst, least_similarities, unanswered_moves
from sorterd.model.gate.paperwork import catch_all_folders, proven_folders, without_misfiles
from sorterd.model.gate.probation import suspended_folders
from sorterd.model.gate.settings import GateSettings
from sorterd.model.verdicts import Outcome, Ranking, Standing, Verdict

if TYPE_CHECKING:
    from sorterd.model.model import Model

_LEAST_MARKS = 0.5
_ALSO_SHARE_OF_BEST = 0.5
_LIKE_SEVERAL = 0.6
_CONFUSIONS_SHOWN = 3
# With no mistake in n tries, the rate is below 3 / n with 95% confidence.
_RULE_OF_THREE = 3
_CATCH_ALL = "Most papers in {} look like those of other folders. If they are unsorted, exclude it."
_TOO_MANY = "too many that are only just sure enough came at once, so file a few first"
_ONLY_FOLDER = (
    "With one folder there is nothing to tell apart or to measure, so only documents that are "
    "much like its own are filed."
)


class Gate:
    """A gate is made from the model's out-of-fold predictions and from earlier outcomes."""

    def __init__(self, settings: GateSettings, model: "Model", outcomes: Sequence[Outcome]) -> None:
        self.settings = settings
        budget = settings.max_misfile_rate
        self._predictions, self._only_folder = model.out_of_fold, len(model.categories) == 1
        self._catch_alls = catch_all_folders(self._predictions) if model.is_paperwork else []
        if ignored := set(self._catch_alls):
            self._predictions = [p for p in self._predictions if not ignored.issuperset(p.labels)]
        if model.is_paperwork:
            self._predictions = without_misfiles(self._predictions)
        evidence = self._evidence = Evidence(self._predictions, outcomes)
        self._calibration = Calibration(evidence)
        self._suspended = suspended_folders(outcomes, budget) if settings.threshold is None else ()
        self._least_similarities = least_similarities(
            evidence, budget, only_folder=self._only_folder
        )
        eligible = evidence.signals["similarity"] >= self._least_similarities[evidence.folders]
        eligible &= evidence.signals["marks"] >= _LEAST_MARKS
        past = self._calibration.confidence(evidence.signals, evidence.folders)
        self._cut = affordable_cut(evidence, self._calibration, past, eligible, budget)
        self._mean_risk = affordable_mean(evidence, eligible, budget)
        self._clean_records = evidence.clean_records
        if model.is_paperwork:
            self._mean_risk = 1 - clear_match(budget)
            clear = eligible & (past >= clear_match(budget))
            self._clean_records = self._clean_records | proven_folders(evidence, clear)
        self._would_move = eligible & (past >= self._cut)

    def judge(self, rankings: Sequence[Ranking], recent: Sequence[Outcome] = ()) -> list[Verdict]:
        """Return a verdict for each of these arrivals.

        `recent` holds the latest outcomes, so that a burst is seen even if it comes one by one.
        """
        signals = signal_table([each.signals for each in rankings])
        folders = self._evidence.find([each.choice or "" for each in rankings])
        confidences = self._calibration.confidence(signals, folders).tolist()
        least = self._least_similarities[folders].tolist()
        verdicts = list(map(self._judge, rankings, confidences, least))
        moving: defaultdict[str, list[int]] = defaultdict(list)
        for position, verdict in enumerate(verdicts):
            if verdict.move and self.settings.threshold is None:
                moving[rankings[position].choice or ""].append(position)
        unanswered = unanswered_moves(recent)
        for category, positions in moving.items():
            earlier, arriving = unanswered.get(category, []), signals["similarity"][positions]
            reason = f"many of a new kind are heading for {category}, so file one to show the way"
            for held in (
                positions[at] for at in burst(self._evidence, category, earlier, arriving)
            ):
                verdicts[held] = verdicts[held]._replace(move=False, reason=reason)
        sure = np.flatnonzero([each.move and self.settings.threshold is None for each in verdicts])
        for held in sure[over_budget(np.take(confidences, sure), self._mean_risk)].tolist():
            verdicts[held] = verdicts[held]._replace(move=False, reason=_TOO_MANY)
        return verdicts

    def standing(self) -> Standing:
        """Return how the budget stands by the gate's own estimate, and what is in its way."""
        budget, fixed = self.settings.max_misfile_rate, self.settings.threshold
        notes = [each.advice() for each in confused_folders(self._predictions)[:_CONFUSIONS_SHOWN]]
        notes += map(_CATCH_ALL.format, self._catch_alls)
        if fixed is not None:
            summary = f"No misfile budget applies: whatever scores over {fixed:g} is filed."
            return Standing(fixed, False, (), summary, tuple(notes))
        passed, attention = self._would_move, self._calibration.attention
        checked = float(np.where(self._evidence.unchecked, attention, 1)[passed].sum())
        wrong = float((1 - self._calibration.posterior)[passed].sum())
        enough = checked * budget >= _RULE_OF_THREE and not self._only_folder
        proven = bool(enough and wrong <= budget * passed.sum())
        summary = f"The misfile budget of {_percent(budget)} "
        if proven:
            summary += (
                f"holds by estimate: about {_percent(wrong / passed.sum())} wrong "
                f"in {count_of(int(passed.sum()), 'decision')} sure enough to act on."
            )
        else:
            summary += "is not yet proven, so only clear matches are filed."
        if self._only_folder:
            notes.append(_ONLY_FOLDER)
        if self._suspended:
            notes.insert(0, f"Only suggested, after corrections: {', '.join(self._suspended)}.")
        return Standing(self._cut, proven, self._suspended, summary, tuple(notes))

    def _judge(self, ranking: Ranking, confidence: float, least_similarity: float) -> Verdict:
        fixed = self.settings.threshold
        threshold = self._cut if fixed is None else fixed
        first, signals = ranking.choice, ranking.signals
        if fixed is None and first in self._clean_records:
            threshold = min(threshold, clear_match(self.settings.max_misfile_rate))
        if first is None:
            return Verdict(False, 0.0, threshold, (), "nothing like it has been filed")
        if not signals.examples:
            return Verdict(False, 0.0, threshold, (), f"only the name of {first} speaks for it")
        if fixed is not None:
            over = tuple(category for category, score in ranking.scores if score > fixed)
            side = "over" if over else "not over"
            reason = f"its best score, {signals.best:.2f}, is {side} the threshold"
            return Verdict(bool(over), confidence, fixed, over[1:], reason)
        move = False
        if signals.marks < _LEAST_MARKS or signals.similarity < least_similarity:
            reason = _unlikeness(ranking, least_similarity)
        elif confidence < threshold or threshold >= 1:
            reason = _confidence_reason(confidence, threshold)
        elif first in self._catch_alls:
            reason = f"{first} holds papers of other folders' kinds, so it only gets suggestions"
        elif first in self._suspended:
            reason = f"{first} has been corrected lately, so it only gets suggestions"
        else:
            move, reason = True, _confidence_reason(confidence, threshold)
        return Verdict(move, confidence, threshold, _further_categories(ranking), reason)


def summary_line(settings: GateSettings, model: "Model") -> str:
    """Return what `init` says of the archive.

    It gives no misfile rate, because the cut was chosen on these very predictions.
    """
    gate, tested = Gate(settings, model, ()), model.out_of_fold
    if not tested:
        return "There are too few documents to test yet, so only clear matches are filed."
    lines = list(gate.standing().notes)
    if len(model.categories) > 1:
        verdicts = gate.judge([each.ranking for each in tested])
        right, moved = sum(each.right for each in tested), sum(each.move for each in verdicts)
        lines.append(
            f"Cross-validation on {count_of(len(tested), 'document')}: first choice right for "
            f"{right / len(tested):.0%}, and {moved / len(tested):.0%} sure enough to file. "
            "`sorterd backtest` measures misfiles."
        )
    return " ".join(lines)


def _further_categories(ranking: Ranking) -> tuple[str, ...]:
    """Return the categories that score nearly as well as the first, unless they lost by name."""
    if ranking.signals.by_name >= DECIDED_BY_NAME:
        return ()
    least = _ALSO_SHARE_OF_BEST * ranking.signals.best
    return tuple(name for name, score in ranking.scores[1:] if score >= least)


def _unlikeness(ranking: Ranking, least_similarity: float) -> str:
    """Say why a document is too unlike those in its first choice.

    Folders of the same kind share the similarity out between them, so theirs is added up.
    """
    signals, first = ranking.signals, ranking.choice
    if signals.marks < _LEAST_MARKS and 2 * signals.similarity >= least_similarity:
        return f"it looks like the documents in {first}, but lacks what sets them apart"
    close = [each for each in ranking.scores if each[1] >= _ALSO_SHARE_OF_BEST * signals.best]
    together = signals.similarity * sum(score for _, score in close[:3]) / signals.best
    if close[1:] and together >= max(least_similarity, _LIKE_SEVERAL):
        return f"it is about as much like the documents in {close[1][0]} as those in {first}"
    return "it is not much like anything filed so far"


def _confidence_reason(confidence: float, needed: float) -> str:
    """Return both figures, rounded so that they never read as equal for a held document."""
    shown = math.floor(confidence * 1000) / 1000
    asked = (math.floor if confidence >= needed else math.ceil)(needed * 1000) / 1000
    return f"{_percent(shown)} sure, and {_percent(asked)} is needed"


def _percent(share: float) -> str:
    return f"{share * 100:.1f}".removesuffix(".0") + "%"
