"""Records what the documents in folders that are named like periods have shown them to be."""

from typing import NamedTuple

from sorterd.dates.layouts import Findings
from sorterd.journal.tables.facts import Facts

_KEY = "year_runs"


class YearRun(NamedTuple):
    """A run is folders that may be the periods of one category, if their documents agree."""

    paths: list[str]
    sizes: list[int]
    """Roughly how many documents the judgement rests on: the bit length of each folder's count."""
    are_years: bool
    sequence: str = ""
    """The key of its sequence, if the folders are terms or counted years."""
    year_zero: int = 0
    """The year to which a count is added."""


def load_year_runs(facts: Facts) -> list[YearRun]:
    return [YearRun(*run) for run in facts.get(_KEY, ())]


def save_year_runs(facts: Facts, runs: list[YearRun]) -> None:
    facts.set(_KEY, runs or None)


def findings_of(runs: list[YearRun]) -> Findings:
    """Return where the documents overrule what the folders' names alone would say."""
    refuted = (run for run in runs if not run.are_years and not run.sequence)
    return Findings(
        frozenset(path for run in refuted for path in run.paths),
        frozenset((run.sequence, run.year_zero) for run in runs if run.are_years and run.sequence),
    )


def load_findings(facts: Facts) -> Findings:
    return findings_of(load_year_runs(facts))
