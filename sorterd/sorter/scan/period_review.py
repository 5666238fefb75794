"""Judges by their documents' dates which of the folders that are named like periods are periods.

The names alone give the first categories. A run of folders is judged when its documents have been
read, and again whenever one of them has doubled, until it has a full sample.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sorterd.conventions.examples import documents_of
from sorterd.dates.layouts import YearFolder, runs_of_years
from sorterd.dates.own_date import own_date
from sorterd.dates.sequences import Step, sequences_in
from sorterd.dates.terms import Term
from sorterd.dates.year_folders import are_stamps, are_terms, are_years, year_zero
from sorterd.journal import Journal
from sorterd.journal.records.year_runs import YearRun, findings_of, load_year_runs, save_year_runs
from sorterd.sorter.apply.mover import Mover

_SAMPLE = 16
_NEWEST_YEARS = 12


class PeriodReview:
    """Reviews which folders are periods of one category."""

    def __init__(self, journal: Journal, mover: Mover) -> None:
        self._journal = journal
        self._mover = mover
        self._revision = -1

    def review(self) -> bool:
        """Judge what has changed, and return whether the folders must be surveyed again."""
        facts = self._journal.facts
        if facts.revision() == self._revision or self._journal.holds_mail:
            return False
        self._revision, old = facts.revision(), load_year_runs(facts)
        paths = self._journal.folders.paths()
        new = [self._judged(run, old) for run in runs_of_years(paths)]
        new += [self._judged_steps(*each, old) for each in sequences_in(frozenset(paths)).items()]
        if new == old:
            return False
        with self._mover.locked(), self._journal.transaction():
            save_year_runs(facts, new)
        return findings_of(new) != findings_of(old)

    def _judged(self, run: list[YearFolder], known: list[YearRun]) -> YearRun:
        sampled = run[-_NEWEST_YEARS:]
        paths, sizes = [folder.path for folder in run], [self._size(f.below) for f in sampled]
        for earlier in known:
            if (earlier.paths, earlier.sizes, earlier.sequence) == (paths, sizes, ""):
                return earlier
        dated = [(folder.year, day) for folder in sampled for day in self._days_in(folder.below)]
        needs_evidence = all(folder.short_year for folder in run)
        return YearRun(paths, sizes, are_years(dated, needs_evidence=needs_evidence))

    def _judged_steps(self, key: str, steps: list[Step], known: list[YearRun]) -> YearRun:
        folders = defaultdict(list)
        for step in steps:
            folders[Term(step.number, step.term)].append(step.path)
        sampled = sorted(folders)[-_NEWEST_YEARS:]
        paths, sizes = [step.path for step in steps], [self._size(folders[t]) for t in sampled]
        for earlier in known:
            if (earlier.paths, earlier.sizes, earlier.sequence) == (paths, sizes, key):
                return earlier
        dated = [(term, day) for term in sampled for day in self._days_in(folders[term])]
        if stamp := steps[0].stamp:
            starts = [(datetime.date.fromordinal(term.year), day) for term, day in dated]
            return YearRun(paths, sizes, are_stamps(starts, stamp.days), key)
        if steps[0].term:
            return YearRun(paths, sizes, are_terms(dated), key)
        zero = year_zero([(term.year, day) for term, day in dated])
        return YearRun(paths, sizes, zero is not None, key, zero or 0)

    def _size(self, paths: Sequence[str]) -> int:
        return self._journal.examples.count(paths, _SAMPLE).bit_length()

    def _days_in(self, paths: Sequence[str]) -> Iterator[datetime.date]:
        examples = self._journal.examples.spread(paths, _SAMPLE)
        for document in documents_of(self._journal, examples).values():
            date = own_date(document)
            # It matters little here whether the day or the month comes first.
            yield from [date.day] if date.day else date.candidates[:1]
