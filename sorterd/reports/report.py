"""Gathers the retraining report as data, which is also its JSON."""

import datetime
import time
from pathlib import Path
from typing import Any

from sorterd import __version__
from sorterd.console.terminal import count_of, local_time
from sorterd.journal import Journal
from sorterd.journal.history import read_history
from sorterd.journal.queries.counts import Activity
from sorterd.journal.state import StateFolder
from sorterd.model.inspection.backtest import Arrival
from sorterd.reports import advice, budget, quality
from sorterd.reports.archive import Archive
from sorterd.reports.archive_map import map_of
from sorterd.reports.new_folders import new_folders
from sorterd.reports.retention import FORMAT, Report, read_report, reports_of, save_report
from sorterd.reports.source import Source, covered_by_rules, resting_on
from sorterd.series.gaps import find_gaps

_RETRAINS_SHOWN = 60


def write_report(source: Source) -> tuple[Path, str]:
    """Write a new report, and return its path and its opening paragraph."""
    source.journal.facts.set_alarm("report", None)
    profile, report = source.profile, gather(source)
    return save_report(profile.state, report, profile.settings.reports_kept), report["summary"]


def gather(source: Source) -> Report:
    """Return all that a new report says, as data that JSON can hold."""
    profile, journal, now = source.profile, source.journal, time.time()
    settings, earlier = profile.settings, _latest_before(profile.state, now)
    since = earlier.get("at")
    period = journal.counts.activity(since or 0, earlier.get("unjudged", ()))
    counts, moves = journal.counts.totals(), journal.counts.model_moves(budget.MOVES_JUDGED)
    items = journal.items.present()
    archive, tried = Archive.of(source, items), quality.tried_documents(source, items)
    measured, confused = quality.measure(tried), quality.confused(source, tried)
    folders = quality.by_folder(source, measured.pop("categories", {}))
    return {
        "format": FORMAT,
        "sorterd": __version__,
        "profile": profile.name,
        "at": now,
        "since": since,
        "summary": _summary(period, since, budget.verdict(settings, moves), counts.held),
        "period": period._asdict() | {"budget_held": budget.has_held(settings, moves)},
        "counts": counts._asdict(),
        "unjudged": journal.counts.unjudged(),
        "max_misfile_rate": settings.max_misfile_rate if settings.threshold is None else None,
        "standing": budget.budget_of(settings, journal),
        "alarms": _alarms(journal),
        "history": [_run(run) for run in read_history(profile.state.history)[-_RETRAINS_SHOWN:]],
        "measured": measured | {"newer": quality.newer_than(tried, items)} if tried else None,
        "folders": folders,
        "confused": confused[: quality.PAIRS_SHOWN],
        "map": map_of(archive),
        "advice": {
            "gaps": [
                {"message": gap.message} | resting_on(gap.newest)
                for gap in find_gaps(journal, datetime.date.today())
            ],
            "misfiled": advice.misfiled(source, archive),
            "overlapping": advice.overlapping(
                quality.confused(source, _not_ruled(source, tried)), folders
            ),
            "too_few": advice.too_few(folders),
            **advice.duplicates(source, items),
            "new_folders": new_folders(source, items),
            "withdrawn": 0,
        },
    }


def _latest_before(state: StateFolder, now: float) -> Report:
    """Return the last report, passing over any that a wrong clock has dated in the future."""
    reports = filter(None, map(read_report, reversed(reports_of(state))))
    return next((report for report in reports if report["at"] <= now), {})


def _not_ruled(source: Source, tried: list[Arrival]) -> list[Arrival]:
    """Leave out the model's mistakes on documents that one of the user's rules would file."""
    wrong = source.journal.items.get(each.item for each in tried if not each.right)
    ruled = covered_by_rules(source, wrong.values())
    return [each for each in tried if each.item not in ruled]


def _summary(period: Activity, since: float | None, verdict: str, held: int) -> str:
    start = "So far"
    if since is not None:
        start = local_time(since, "Since the last report, on %Y-%m-%d at %H:%M,")
    corrected = f"{period.corrected:,} of those moves" if period.filed else ""
    earlier = count_of(period.corrected_earlier, "earlier move") if period.corrected_earlier else ""
    corrections = " and ".join(filter(None, [corrected, earlier]))
    sentences = [
        f"{start} sorterd has filed {count_of(period.filed, 'item')} and held {period.held:,}.",
        f"You have corrected {corrections}." if corrections else "",
        verdict,
        f"{count_of(held, 'item')} now wait{'s' * (held == 1)} for you." if held else "",
    ]
    return " ".join(filter(None, sentences))


def _alarms(journal: Journal) -> dict[str, str]:
    """Return the alarms without the names of files, since a report outlasts a deleted file."""
    named = {"moves": "An item could not be moved. `sorterd status` says which."}
    return {kind: named.get(kind, message) for kind, message in journal.facts.alarms().items()}


def _run(run: dict[str, Any]) -> dict[str, Any]:
    figures = run.get("measures")
    kept = ("at", "seconds", "result", "reason", "method", "documents", "labels", "held_out")
    return {key: run.get(key) for key in (*kept, "previous_accuracy")} | {
        "accuracy": figures and figures["accuracy"],
        "macro_f1": figures and figures["macro"]["f1"],
    }
