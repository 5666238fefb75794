"""Brings the journal up to date with the folders."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sorterd.config.profile import ProfileSettings
from sorterd.console.terminal import count_of
from sorterd.journal import Journal
from sorterd.journal.tables.items import Item
from sorterd.sorter.apply.mover import EMPTY_ARCHIVE, Mover
from sorterd.sorter.scan.backlog import POSTPONED, Backlog
from sorterd.sorter.scan.deliveries import Deliveries
from sorterd.sorter.scan.extraction import Extraction
from sorterd.sorter.scan.merges import follow_merges
from sorterd.sorter.scan.recognition import recognise
from sorterd.sorter.scan.survey import GUESSES_LEFT_OUT, Scope, Survey, take_survey
from sorterd.sorter.scan.tree_review import TreeReview
from sorterd.stores.base import (
    NOT_DOWNLOADED,
    Content,
    Entry,
    Refusal,
    Store,
    StoreError,
    ThrottledError,
)
from sorterd.stores.mail.label_only import is_filed_by_keyword
from sorterd.stores.mail.store import MailStore
from sorterd.system.iteration import batched

log = logging.getLogger(__name__)

DOWNLOAD_SECONDS = 20
"""How long a pass goes on with old mail before it files the new."""
_MOST_READING_ROUNDS = 3
_MOST_LOST_FROM_AN_EMPTIED_ARCHIVE = 4


class Scan(NamedTuple):
    """A scan holds what could not be taken in. All else is in the journal."""

    unready: dict[Entry, Refusal]
    """What is in an inbox and cannot be read, or not yet."""
    unlearned: dict[Entry, Refusal]
    """What is in the archive and cannot be read, or not yet."""
    unreachable: dict[str, StoreError]
    """The inboxes and categories that are out of reach."""
    not_downloaded: int = 0
    """How many messages are left for a later scan to download."""
    postponed: Sequence[Entry] = ()
    """A backlog of arrivals, which `Scanner.take_in` reads."""

    def ready(self, items: Iterable[Item]) -> list[Item]:
        """Return the items that are neither being written again nor in an inbox that is away."""
        places = {entry.place for entry in self.unready}
        return [i for i in items if i.place not in places and i.folder not in self.unreachable]


class Scanner:
    """Surveys the folders, has new entries read, and records what has changed."""

    def __init__(
        self,
        store: Store,
        journal: Journal,
        extraction: Extraction,
        mover: Mover,
        settings: ProfileSettings,
        heartbeat: Callable[[], None],
    ) -> None:
        self._store = store
        self._journal = journal
        self._extraction = extraction
        self._mover = mover
        self._settings = settings
        self._tree_review = TreeReview(store, journal, settings, heartbeat)
        self._deliveries = (
            Deliveries(journal, store, settings.rules) if isinstance(store, MailStore) else None
        )
        self._backlog = Backlog(journal, extraction, mover)
        self._postponed_at: int | None = None
        """The journal's version when the latest scan postponed a backlog, if it did."""
        store.consult(journal.downloads)

    def scan(
        self,
        scope: Scope,
        extract: bool = True,
        seconds: float = DOWNLOAD_SECONDS,
        postpone: bool = False,
    ) -> Scan:
        """Survey under the lock, read without it, and survey again only if another has written.

        A download is recorded as it goes, and stops at the end of a portion after `seconds`.
        With `postpone`, a backlog of arrivals is left for `take_in`.
        """
        seen: dict[Entry, Content | Refusal] = {}
        survey, version = self._survey_and_review(scope)
        rounds, deadline = 0, time.monotonic() + seconds
        while True:
            with self._mover.locked():
                if self._journal.version() != version:
                    version = self._journal.version()
                    survey = self._survey(scope)
                later = dict.fromkeys(self._backlog.among(survey) if postpone else (), POSTPONED)
                unseen = [e for e in survey.unexplained if e not in seen and e not in later]
                if not unseen or rounds == _MOST_READING_ROUNDS:
                    self._postponed_at = version if later else None
                    return self._record(survey, seen | later)._replace(postponed=list(later))
            rounds += 1
            try:
                for number, portion in enumerate(self._store.portions(unseen)):
                    if number and _can_be_recorded_in_part(survey, seen):
                        if time.monotonic() > deadline:
                            break
                        survey = self._record_in_part(survey, seen, version)
                    self._extraction.read(portion, extract, into=seen)
            except StoreError as error:
                if not _can_be_recorded_in_part(survey, seen):
                    raise
                if not isinstance(error, ThrottledError):
                    self._record_in_part(survey, seen, version)
                    raise
                log.warning("%s", error)
            seen = dict.fromkeys(unseen, NOT_DOWNLOADED) | seen

    def take_in(self, scan: Scan, at_once: int) -> Iterator[list[Item]]:
        """Read and record what a scan has postponed, and yield the items of each portion.

        What cannot be read is added to the scan's `unready`. After a later scan, or once another
        process has written to the journal, the listing no longer counts, and all the rest is read.
        """
        left = {entry.place for entry in scan.postponed}
        for portion in batched(scan.postponed, at_once):
            items = self._backlog.take_in(portion, self._postponed_at, scan.unready)
            if items is None:
                scan.unready.update(self.scan(Scope()).unready)
                self._extraction.resume()  # `undo` and `find` record arrivals without their text.
                rest = [item for item in self._journal.items.in_inboxes() if item.place in left]
                yield from batched(rest, at_once)
                return
            left.difference_update(entry.place for entry in portion)
            yield items

    def _record_in_part(
        self, survey: Survey, seen: Mapping[Entry, Content | Refusal], version: int
    ) -> Survey:
        """Record what has been read, unless the survey is outdated, and return what is left."""
        with self._mover.locked():
            if self._journal.version() != version:
                return survey
            folders = dict(survey.folders)
            rest = [e for e in survey.unexplained if not isinstance(seen.get(e), Content)]
            self._record(survey, seen)
        return replace(
            survey, before=survey.folders, folders=folders, found=[], missing=[], unexplained=rest
        )

    def _survey_and_review(self, scope: Scope) -> tuple[Survey, int]:
        """Return a survey without the albums and backups, and the journal's version at the time."""
        with self._mover.locked():
            version, survey = self._journal.version(), self._survey(scope)
        tree = self._tree_review.judge(survey)
        if tree != survey.tree:
            with self._mover.locked():
                if self._tree_review.adopt(tree, survey):
                    version, survey = self._journal.version(), self._survey(scope)
        return survey, version

    def _survey(self, scope: Scope) -> Survey:
        survey = take_survey(self._store, self._journal, self._settings, scope)
        if self._store.recover():
            survey = take_survey(self._store, self._journal, self._settings, scope)
        if self._deliveries and not survey.is_cut_short:
            self._deliveries.look_at_what_is_set_aside()
        return survey

    def _record(self, survey: Survey, seen: Mapping[Entry, Content | Refusal]) -> Scan:
        scan = Scan(self._store.in_use(), {}, survey.unreachable)
        if survey.is_cut_short:
            return scan
        contents, unreadable, unfinished, not_downloaded = {}, [], set(), 0
        for entry in survey.unexplained:
            found, folder = seen.get(entry), survey.folders[entry.folder]
            if isinstance(found, Content):
                contents[entry] = found
                continue
            if folder.name not in unfinished:
                unfinished.add(folder.name)
                survey.folders[folder.name] = folder._replace(stamp=None)
            if folder.category:
                unreadable.append(entry.place)
            if found is NOT_DOWNLOADED:
                not_downloaded += 1
            elif found is not None and found is not POSTPONED:
                (scan.unlearned if folder.category else scan.unready)[entry] = found
        changed = contents or survey.found or survey.missing
        if changed or survey.folders != survey.before:
            self._commit(survey, contents, unfinished)
        elif self._deliveries:
            self._deliveries.record(survey, contents, unfinished)
        self._journal.unconfirmed.narrow_to(unreadable)
        return scan._replace(not_downloaded=not_downloaded)

    def _commit(
        self, survey: Survey, contents: Mapping[Entry, Content], unfinished: set[str]
    ) -> None:
        journal = self._journal
        old_mail = self._deliveries.old_mail(survey, contents) if self._deliveries else set()
        lapsed = self._lapsed(survey)
        changes = recognise(survey, contents, journal, old_mail, lapsed)
        found = {item.id for item, _ in survey.found} | lapsed
        lost = [item for item in changes.displaced() if item.id not in found]
        has_folders = any(folder.path for folder in survey.folders.values())
        with journal.transaction():
            changes.commit()
            follow_merges(journal, changes.users_moves, survey.folders)
            suspect = len(lost) > (_MOST_LOST_FROM_AN_EMPTIED_ARCHIVE if has_folders else 0)
            if suspect and not journal.items.any_archived():
                raise StoreError(EMPTY_ARCHIVE)
            if self._deliveries:
                self._deliveries.record(survey, contents, unfinished)
            journal.facts.set(GUESSES_LEFT_OUT, survey.with_guesses or None)
            if survey.folders.keys() != survey.before.keys():
                journal.facts.revise()  # The name of a new folder may suit what is held.
            journal.folders.remove(survey.before.keys() - survey.folders.keys())
            journal.folders.save(set(survey.folders.values()).difference(survey.before.values()))
        self._mover.mend_links(changes.displaced())
        if self._store.holds_mail:
            _warn_of_vanished_topics(survey, lost)

    def _lapsed(self, survey: Survey) -> set[int]:
        """Return the displaced items whose keyword no longer stands for a folder."""
        if not self._store.holds_mail:
            return set()
        displaced = [*survey.missing, *(item for item, _ in survey.found)]
        return {
            item.id
            for item in displaced
            if is_filed_by_keyword(item.key)
            and not (self._settings.label_only and item.folder in survey.folders)
        }


def _can_be_recorded_in_part(survey: Survey, seen: Container[Entry]) -> bool:
    """Return whether no entry yet to be read may be from a renamed or renumbered folder."""
    if all(item.folder in survey.unmoved for item in survey.missing if item.category):
        return True
    return all(entry in seen or entry.folder in survey.unmoved for entry in survey.unexplained)


def _warn_of_vanished_topics(survey: Survey, lost: Sequence[Item]) -> None:
    labels = (item for item in lost if item.state == "label" and item.folder not in survey.folders)
    for category, count in Counter(item.category for item in labels).items():
        log.warning(
            "%s is no longer among the topics, so what its %s taught is forgotten. If you moved "
            "it below Archive or another special folder, add it to `include`.",
            category,
            count_of(count, "message"),
        )
