"""Implements `Store` for an IMAP account."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from sorterd.errors import UsageError
from sorterd.stores.base import (
    Content,
    Entry,
    Folder,
    Known,
    Move,
    Refusal,
    StoreError,
    Watch,
)
from sorterd.stores.imap import set_aside
from sorterd.stores.imap.account import MessageKey, parse_archive
from sorterd.stores.imap.client import Client, DeclinedError, declinable
from sorterd.stores.imap.download import GMAIL_DAILY_MB, Download
from sorterd.stores.imap.fetching import BATCH_MESSAGES, fetch_whole
from sorterd.stores.imap.idle import IdleWatch
from sorterd.stores.imap.labels import ProtonLabels, is_proton_label, labelled_on_gmail
from sorterd.stores.imap.listing import Listing, Marks, list_folder
from sorterd.stores.imap.login import Login
from sorterd.stores.imap.polling import POLLS_BETWEEN_SWEEPS, Poller
from sorterd.stores.imap.portions import into_portions
from sorterd.stores.imap.session import Session
from sorterd.stores.imap.transfer import Transfer, make_folder
from sorterd.stores.imap.tree import Tree
from sorterd.stores.mail.label_only import LabelOnly
from sorterd.stores.mail.messages import GONE
from sorterd.stores.mail.store import Counters, Departures, MailStore
from sorterd.stores.settings import StoreSettings
from sorterd.system.iteration import batched

Result = TypeVar("Result")


class ImapStore(MailStore):
    """This store is an IMAP account. A folder's name is the server's, decoded."""

    is_local = False

    def __init__(self, settings: StoreSettings) -> None:
        self._settings = settings
        self._account, self._root = parse_archive(settings.archive)
        self._login = Login(self._account, settings)
        self._session = Session(self._login)
        self._download = Download(self._session, self._login.usage)
        self._poller = Poller()
        self._marks = Marks()
        self._tree: Tree | None = None
        self._is_gmail = self._is_proton = False
        self._proton_labels = ProtonLabels()
        self._validities: Counter[int] = Counter()
        self._next_keys: dict[str, str] = {}
        self._listings: dict[str, Listing] = {}
        self._dates_set_aside: dict[tuple[str, str | None], list[float]] = {}

    def folders(self) -> list[Folder]:
        self._next_keys.clear()
        with self._session.client() as client:
            tree = self._tree = Tree(client, self._settings, self._root)
            self._is_gmail, self._is_proton = client.is_gmail, client.is_proton
            self._poller.poll(client, tree.inboxes, [*tree.archive, *tree.set_aside])
        usual_mb = GMAIL_DAILY_MB if self._is_gmail else None
        self._download.daily_mb = self._settings.imap_daily_mb or usual_mb
        statuses = filter(None, map(self._poller.statuses.get, tree.paths))
        self._validities = Counter(status.validity for status in statuses)
        return [Folder(name, path, self._poller.stamps[name]) for name, path in tree.paths.items()]

    def position(self, entry: Entry) -> int:
        return MessageKey.parse(entry.key).uid

    def folders_are_labels(self) -> bool:
        return self._is_gmail or self._is_proton

    def entries(self, folder: str) -> list[Entry]:
        self._listed()
        listing, stamp = self._listings.get(folder), self._poller.stamps.get(folder)
        # Each pass lists an unfinished folder, perhaps for days, so that must cost no commands.
        is_unfinished = folder in self._download.unfinished
        if not (is_unfinished and listing and stamp and listing.stamp == stamp):
            with self._session.client() as client:
                try:
                    listing = list_folder(client, folder, stamp)
                except DeclinedError as answer:
                    raise StoreError(
                        f"cannot open {self._account.url(folder)}: {answer}. "
                        "If that lasts, add the folder to `exclude`."
                    ) from None
                if self._only_labels(folder):
                    listing = self._without_the_labelled(client, folder, listing)
            self._listings[folder] = listing
        keys = (MessageKey(listing.validity, uid) for uid in listing.uids)
        return [
            Entry(
                folder,
                str(key),
                "",
                self._fingerprint(key),
                seen=listing.is_seen(key.uid),
                flagged=key.uid in listing.flagged,
            )
            for key in keys
        ]

    def _only_labels(self, source: str) -> bool:
        """Return whether filing from this folder only adds a label."""
        is_inbox = source in self._listed().inboxes
        return self._settings.label_only and is_inbox and self.folders_are_labels()

    def _without_the_labelled(self, client: Client, inbox: str, listing: Listing) -> Listing:
        """Leave out what has a label, since it counts as filed though it stays in the inbox."""
        topics = {name: self._poller.stamps[name] for name in self._listed().archive}
        if self._is_gmail:
            labelled = labelled_on_gmail(client, self._marks, inbox, listing, topics)
        else:
            labelled = {key.uid for key in self._proton_labels.labelled(client, inbox, topics)}
        return listing._replace(uids=[uid for uid in listing.uids if uid not in labelled])

    def _fingerprint(self, key: MessageKey) -> str:
        """Return the key, which outlives a folder's renaming, unless folders share its validity."""
        return str(key) if self._validities[key.validity] <= 1 < len(self._validities) else ""

    def consult(self, known: Known) -> None:
        self._download.known = known

    def portions(self, entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
        listed = {name: listing.uids for name, listing in self._listings.items()}
        return self._download.in_turn(into_portions(entries, listed, self._listed().inboxes))

    def read(self, entries: Sequence[Entry]) -> Iterator[Content | Refusal]:
        return self._download.read(entries)

    def read_whole(self, entry: Entry) -> Content | Refusal:
        validity, uid = MessageKey.parse(entry.key)
        with self._session.client() as client:
            return fetch_whole(client, uid) if client.opens_as(entry.folder, validity) else GONE

    def dates_set_aside(self, since: float) -> list[float]:
        dates, unread_only = {}, self._settings.file_mail == "unread"
        for folder in self._listed().set_aside:
            status, version = self._poller.statuses[folder], (folder, self._poller.stamps[folder])
            if version in self._dates_set_aside:
                dates[version] = self._dates_set_aside[version]
            elif status and status.messages:
                with self._session.client() as client:
                    dates[version] = set_aside.recent_dates(client, folder, since, unread_only)
        self._dates_set_aside = dates
        return [date for date in chain.from_iterable(dates.values()) if date >= since]

    def counters(self) -> Counters:
        statuses = {name: self._poller.statuses[name] for name in self._listed().set_aside}
        return {name: [it.validity, it.next_uid] for name, it in statuses.items() if it}

    def departures(self, since: Counters, entries: Collection[Entry]) -> Departures:
        count, statuses = 0, self._poller.statuses
        for name in self._listed().set_aside if set_aside.skips_no_uids(statuses.values()) else ():
            if status := statuses[name]:
                validity, next_uid = since.get(name, (status.validity, 1))
                if validity == status.validity and next_uid < status.next_uid:
                    with self._session.client() as client:
                        count += set_aside.count_gone(client, name, status, int(next_uid))
        return Departures(count, self.came_late(entries) if count else set())

    def came_late(self, entries: Collection[Entry]) -> set[Entry]:
        late, by_folder = set(entries), defaultdict[tuple[str, int], dict[int, Entry]](dict)
        for entry in entries:
            validity, uid = MessageKey.parse(entry.key)
            by_folder[entry.folder, validity][uid] = entry
        for (folder, validity), by_uid in by_folder.items():
            with self._session.client() as client:
                if client.has_capability("SAVEDATE") and client.opens_as(folder, validity):
                    late -= {by_uid[uid] for uid in set_aside.saved_on_receipt(client, [*by_uid])}
        return late

    def folder_at(self, path: str) -> str:
        return self._listed().name_at(path)

    def _listed(self) -> Tree:
        if self._tree is None:
            self.folders()
        assert self._tree is not None
        return self._tree

    def target(self, entry: Entry, folder: str, taken: Container[str], original: str = "") -> Entry:
        if self._is_proton and self._only_labels(entry.folder) and not is_proton_label(folder):
            raise UsageError(f"{folder} is not below Labels, and label_only moves nothing")
        if folder not in self._next_keys:
            with self._session.client() as client:
                now = client.status(folder)
            next_key = MessageKey(now.validity, now.next_uid) if now else MessageKey(0, 1)
            self._next_keys[folder] = str(next_key)
        provisional = f"{entry.key} from {entry.folder}"
        return Entry(folder, provisional, self._next_keys[folder], "", entry.seen, entry.flagged)

    def move(self, moves: Sequence[Move]) -> list[Entry | Refusal]:
        listed = self._tree.archive if self._tree else ()
        results = self._transfer(moves, lambda transfer: transfer.move(listed))
        for move, result in zip(moves, results, strict=True):
            if isinstance(result, Entry):
                self._poller.note_move(move.source.folder, move.target.folder)
        return results

    def resolve(self, moves: Sequence[Move]) -> list[Entry | None]:
        return self._transfer(moves, Transfer.resolve)

    def _transfer(
        self, moves: Sequence[Move], step: Callable[[Transfer], list[Result]]
    ) -> list[Result]:
        self._next_keys.clear()
        self._listings.clear()
        self._proton_labels.look_again()
        archive = self._listed().outside_the_inbox if moves else None
        routes = defaultdict(list)
        for move in moves:
            routes[move.source.folder, move.target.folder].append(move)
        results: dict[Move, Result] = {}
        for (source, _), route in routes.items():
            for batch in batched(route, BATCH_MESSAGES):
                with self._session.client() as client:
                    transfer = Transfer(client, batch, archive, self._only_labels(source))
                    results.update(zip(batch, step(transfer), strict=True))
        return [self._with_fingerprint(results[move]) for move in moves]

    def _with_fingerprint(self, result: Any) -> Any:
        if isinstance(result, Entry) and not result.name:
            return result._replace(fingerprint=self._fingerprint(MessageKey.parse(result.key)))
        return result

    def make_folder(self, folder: str) -> Refusal | None:
        if folder not in self._listed().archive:
            with self._session.client() as client:
                try:
                    if client.status(folder) is None:
                        make_folder(client, folder)
                except DeclinedError as answer:
                    return Refusal(f"the server would not make the folder: {answer}")
        return None

    def keywords(self, folder: str) -> dict[str, list[str]]:
        with self._session.client() as client:
            listing = self._listings.get(folder) or list_folder(client, folder, None)
            if not client.opens_as(folder, listing.validity):
                return {}
            flags = self._marks.flags(client, folder, listing.uids)
        return {str(MessageKey(listing.validity, uid)): flags[uid] for uid in listing.uids}

    def keywords_of(self, entry: Entry) -> list[str]:
        if entry.name:  # It is a move's target, and has no UID yet.
            return []
        validity, uid = MessageKey.parse(entry.key)
        with self._session.client() as client:
            is_open = client.opens_as(entry.folder, validity)
            return Marks().flags(client, entry.folder, [uid])[uid] if is_open else []

    def change_keywords(
        self, entry: Entry, add: Collection[str] = (), remove: Collection[str] = ()
    ) -> Refusal | None:
        if entry.name:  # It is a move's target, and has no UID yet.
            return GONE
        validity, uid = MessageKey.parse(entry.key)
        with self._session.client() as client:
            try:
                with declinable():
                    opened = client.select_folder(entry.folder)
                    if opened[b"UIDVALIDITY"] != validity:
                        return GONE
                    kept = set(opened.get(b"PERMANENTFLAGS", [rb"\*"]))
                    if rb"\*" not in kept and not kept >= {word.encode() for word in add}:
                        return Refusal("the server keeps no keywords")
                    for change, words in ((client.add_flags, add), (client.remove_flags, remove)):
                        if words:
                            change([uid], list(words), silent=True)
            except DeclinedError as answer:
                return Refusal(f"the server refused the keyword: {answer}")
        return None

    def locate(self, entry: Entry) -> str:
        """Return the message's URL, or the folder's for a move's target, which has no UID yet."""
        return self._account.url(entry.folder, "" if " " in entry.key else entry.key)

    def find(self, location: str) -> tuple[str, str] | None:
        return self._account.message_at(location)

    def watch(self, wake: Callable[[], None]) -> Watch:
        def name_of(client: Client, inbox: int) -> str:
            names = Tree(client, self._settings, self._root).inboxes
            return names[inbox % len(names)]

        inboxes, seconds = len(self._settings.inboxes), self._settings.imap_poll_seconds
        self._poller.seconds_between_sweeps = POLLS_BETWEEN_SWEEPS * seconds
        self._download.wake = wake
        return IdleWatch(self._login, inboxes, name_of, seconds, wake)

    def close(self) -> None:
        self._session.close()


class LabelOnlyImapStore(LabelOnly, ImapStore):
    """This store is an IMAP account in which nothing leaves the inbox."""
