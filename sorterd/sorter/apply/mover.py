"""Moves a batch: commits the intents, moves, commits the results. It recovers from crashes too."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress

from sorterd.journal import Journal
from sorterd.journal.records.announcements import Announcement
from sorterd.journal.tables.decisions import Decision
from sorterd.journal.tables.items import Item
from sorterd.journal.tables.moves import Endpoint, Intent, Purpose
from sorterd.sorter.apply.links import mend_links
from sorterd.sorter.changes import Changes
from sorterd.sorter.destinations.addresses import Relocation
from sorterd.sorter.entries import entry_of
from sorterd.stores.base import Content, Entry, Move, Refusal, Store, StoreError

log = logging.getLogger(__name__)

EMPTY_ARCHIVE = (
    "the archive is suddenly empty, so nothing is learned or filed. Is the share mounted? If you "
    "emptied it yourself, file one document in it, or run `sorterd init --fresh`."
)
_OVERTAKEN = Refusal("another sorterd process has just dealt with it", waiting=True)


class Mover:
    """Makes every move of sorterd's, so that the journal knows of it whatever happens."""

    def __init__(self, store: Store, journal: Journal, also_file: bool, announces: bool) -> None:
        self._announces = announces
        self._store = store
        self._journal = journal
        self._also_file = also_file
        self._known_to_be_current = False
        self.before_moving: Callable[[], None] = lambda: None
        """It is called under the lock before each batch, and may raise an exception to stop it."""

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the journal and resolve open intents, or our own moves would seem the user's."""
        with self._journal.lock():
            if not self._known_to_be_current:
                self._check_for_rollback()
            intents = self._journal.moves.open()
            if intents:
                self._resolve(intents)
            yield

    def move(
        self,
        relocations: Sequence[Relocation],
        purpose: Purpose,
        decided: Sequence[tuple[Item, Decision]] = (),
        revision: int = 0,
    ) -> list[Entry | Refusal]:
        """Make the moves, and record the decisions behind them and behind what is held."""
        journal = self._journal
        with self.locked():
            self.before_moving()
            planned = {item.id: item for item, _ in decided}
            planned |= {each.item.id: each.item for each in relocations}
            items = journal.items.get(planned)
            valid = {key for key, item in items.items() if _is_as_planned(item, planned[key])}
            going = [each for each in relocations if each.item.id in valid]
            now = time.time()
            intents = [
                Intent(
                    item=each.item.id,
                    at=now,
                    purpose=purpose,
                    category=each.folder.category,
                    source=_endpoint(each.item),
                    target=_endpoint(each.target),
                    naming=each.naming,
                )
                for each in going
            ]
            of_guesses = journal.decisions.get(item.id for item, _ in decided if item.category)
            with journal.transaction():
                journal.decisions.save(d for item, d in decided if item.id in valid)
                if decided:
                    journal.items.mark_ranked(valid - {i.item for i in intents}, revision)
                journal.moves.intend(intents)
                if intents:
                    journal.rollback_guard.advance()
                # With no stamp, the next scan looks at the folder whatever becomes of the move.
                folders = {each.folder for each in going}
                journal.folders.save(folder._replace(stamp=None) for folder in folders)
            moves = [Move(entry_of(each.item), each.target, each.item.digest) for each in going]
            results = []
            if moves:
                journal.rollback_guard.write_outside()
                news = self._to_announce(intents)
                results = self._store.move(moves)
                made = [isinstance(result, Entry) for result in results]
                self._finish(intents, items, results, list(compress(news, made)))
                # A guess that could not be moved again is still there by its first decision.
                stayed = (i.item for i, is_made in zip(intents, made, strict=True) if not is_made)
                journal.decisions.save(of_guesses[key] for key in stayed if key in of_guesses)
        by_item = {intent.item: result for intent, result in zip(intents, results, strict=True)}
        return [by_item.get(each.item.id, _OVERTAKEN) for each in relocations]

    def mend_links(self, displaced: Iterable[Item]) -> None:
        """Mend the links and keywords of items that have left their places, if there are any."""
        mend_links(self._store, self._journal, displaced, self._also_file)

    def _check_for_rollback(self) -> None:
        if self._journal.rollback_guard.has_gone_back():
            self._journal.mark_outdated()
            log.warning(
                "the journal is older than sorterd's last move. Was it put back from a backup? "
                "What was filed since counts as sorterd's guess, and is not learned from."
            )
        self._known_to_be_current = True

    def _resolve(self, intents: list[Intent]) -> None:
        archive_shows = any(folder.path for folder in self._store.folders())
        if not archive_shows and self._journal.items.any_archived():
            raise StoreError(EMPTY_ARCHIVE)
        items = self._journal.items.get(intent.item for intent in intents)
        moves = [Move(_entry(i.source), _entry(i.target), items[i.item].digest) for i in intents]
        # A store cannot always tell a move that was made from one that the user forestalled. The
        # user's own are left to the scan, which takes them for what they are if they happened.
        resolved = list(zip(intents, self._store.resolve(moves), strict=True))
        news = self._to_announce(intent for intent, at in resolved if at)
        own = [at if intent.purpose == "file" else None for intent, at in resolved]
        self._finish(intents, items, own, news)
        log.info("resolved %d interrupted moves", len(intents))

    def _finish(
        self,
        intents: Sequence[Intent],
        items: dict[int, Item],
        results: Sequence[Entry | Refusal | None],
        news: Sequence[Announcement],
    ) -> None:
        changes = Changes(self._journal)
        filed, failed, unconfirmed = [], [], []
        for intent, result in zip(intents, results, strict=True):
            item, copied = items[intent.item], None
            if isinstance(result, Entry) and result.fingerprint != item.fingerprint:
                is_mail = self._store.holds_mail
                identity = item.identity if is_mail else self._store.identity_of(result)
                copied = Content(item.digest, b"", item.date, identity)
            if not isinstance(result, Entry):
                failed.append(intent.item)
                if intent.purpose == "file":
                    # A share can report an error for a move that it has made, or keep a copy.
                    unconfirmed.append((item.digest, _entry(intent.target).place))
            elif intent.purpose == "file":
                changes.filed_by_sorterd(item, result, intent.category, copied)
                filed += [intent.item] if intent.category else []
            else:
                changes.moved_by_user(item, result, intent.category, copied)
        with self._journal.transaction():
            changes.commit()
            self._journal.decisions.mark_moved(filed)
            self._journal.items.mark_ranked(failed, -1)
            self._journal.moves.close(failed)
            self._journal.unconfirmed.add(unconfirmed)
            self._journal.announcements.add(news)
        self.mend_links(changes.displaced())

    def _to_announce(self, intents: Iterable[Intent]) -> list[Announcement]:
        """Call this before the moves: a store may search for a source that is no longer there."""
        locate = self._store.locate
        return [Announcement(i.item, locate(_entry(i.source))) for i in intents if self._announces]


def _is_as_planned(item: Item, planned: Item) -> bool:
    """Return whether nothing about an item has changed since the plan, but for its ranking."""
    return item == planned or item._replace(ranked_revision=planned.ranked_revision) == planned


def _endpoint(at: Item | Entry) -> Endpoint:
    return Endpoint(at.folder, at.key, at.name, at.fingerprint)


def _entry(at: Endpoint) -> Entry:
    return Entry(at.folder, at.key, at.name, at.fingerprint)
