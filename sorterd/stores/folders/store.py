"""Implements `Store` for plain folders: it lists, reads and moves their files."""

import contextlib
import os
from collections.abc import Callable, Container, Iterator, Sequence

from sorterd.console.terminal import short_path
from sorterd.stores.base import (
    Content,
    Entry,
    Folder,
    LeftOut,
    Move,
    Refusal,
    Store,
    StoreError,
    Watch,
)
from sorterd.stores.disk import retained
from sorterd.stores.disk.files import (
    CHANGED,
    QuietPeriod,
    identity_of,
    objection_to_moving,
    read_file,
    refusal_for,
)
from sorterd.stores.disk.mounts import mounts
from sorterd.stores.disk.moving import SourceChangedError, sync_directories, withdraw_copy
from sorterd.stores.disk.renaming import recover_hidden
from sorterd.stores.disk.stamps import fingerprint_of, same_size_and_time
from sorterd.stores.folders.destinations import prepare_folder, require_category_path
from sorterd.stores.folders.free_names import free_name, free_name_for_all
from sorterd.stores.folders.listing import list_files, locked_by, objections_in
from sorterd.stores.folders.neighbours import Neighbours, neighbours_in
from sorterd.stores.folders.transfer import Transfer
from sorterd.stores.folders.tree import Tree, explaining_errors
from sorterd.stores.maildir.recognising import mail_inbox
from sorterd.stores.patterns import lies_in
from sorterd.stores.settings import StoreSettings


class FolderStore(Store):
    """An archive folder is named by its path below the archive, and an inbox by its absolute path.

    An entry's key is its file name. A link or a special file has no fingerprint. The `name` of a
    move's target lists the companions, joined by `/`, so that the move's intent records them.
    """

    def __init__(self, settings: StoreSettings) -> None:
        self._settings = settings
        self._archive = settings.archive
        self._quiet_period = QuietPeriod(settings.settle_seconds)
        self._tree = Tree(settings)
        self._hidden: set[str] = set()
        self._neighbours: dict[str, Neighbours] = {}
        self._in_use: dict[str, dict[Entry, Refusal]] = {}

    def folders(self) -> list[Folder]:
        self._refuse_maildirs()
        folders = self._tree.folders()
        names = {folder.name for folder in folders}
        self._in_use = {name: self._in_use[name] for name in self._in_use.keys() & names}
        return folders

    def left_out(self) -> dict[str, LeftOut]:
        return self._tree.left_out

    def mount_points(self) -> set[str]:
        prefix = os.path.realpath(self._archive) + "/"
        points = (mount.point for mount in mounts() if mount.point.startswith(prefix))
        return {point.removeprefix(prefix) for point in points}

    def entries(self, folder: str) -> list[Entry]:
        directory = self._directory(folder)
        with explaining_errors(directory, self._settings):
            listing = list_files(folder, directory, _is_inbox(folder))
        self._neighbours[folder] = listing.neighbours
        self._hidden.update(listing.hidden)
        if _is_inbox(folder):
            self._refuse_maildirs()  # Again, as it may have become one while it was listed.
            self._in_use[folder] = objections_in(listing, self._quiet_period)
        return listing.entries

    def in_use(self) -> dict[Entry, Refusal]:
        return {entry: why for found in self._in_use.values() for entry, why in found.items()}

    def read(self, entries: Sequence[Entry]) -> Iterator[Content | Refusal]:
        for entry in entries:
            if _is_inbox(entry.folder):
                objection = self._in_use.get(entry.folder, {}).get(entry)
                yield objection or read_file(
                    self.locate(entry), entry.fingerprint, self._quiet_period
                )
            else:
                yield read_file(self.locate(entry), entry.fingerprint, None)

    def read_whole(self, entry: Entry) -> Content | Refusal:
        """Return a file to be looked at, which needs no quiet period."""
        return read_file(self.locate(entry), entry.fingerprint, None)

    def folder_at(self, path: str) -> str:
        require_category_path(path, self._settings, self._tree)
        return path

    def target(self, entry: Entry, folder: str, taken: Container[str], original: str = "") -> Entry:
        directory, wanted = self._directory(folder), original or entry.key
        companions = self._neighbours_in(entry.folder).companions.get(entry.key)
        if not companions:
            return Entry(folder, free_name(wanted, directory, taken), "", entry.fingerprint)
        name = free_name_for_all(self.locate(entry), companions, wanted, directory, taken)
        return Entry(folder, name, "/".join(companions), entry.fingerprint)

    def move(self, moves: Sequence[Move]) -> list[Entry | Refusal]:
        refusals = {folder: self._prepare(folder) for folder in {m.target.folder for m in moves}}
        # An editor may have opened a file since it was listed, and targets get new neighbours.
        for folder in {*refusals, *(move.source.folder for move in moves)}:
            self._neighbours.pop(folder, None)
        results = [refusals[move.target.folder] or self._move(move) for move in moves]
        self._sync(moves)
        return results

    def resolve(self, moves: Sequence[Move]) -> list[Entry | None]:
        results = [self._resolve(move) for move in moves]
        self._sync(moves)
        return results

    def identity_of(self, entry: Entry) -> str:
        return identity_of(self.locate(entry))

    def recover(self) -> bool:
        hidden, self._hidden = self._hidden, set()
        recovered = recover_hidden(hidden)
        for path in filter(retained.is_retained, hidden):
            with contextlib.suppress(OSError):
                if grown := retained.review(path):
                    recovered = True
                    self._withdraw_partial_copy(path, grown)
                elif os.path.lexists(path):
                    self._hidden.add(path)  # An archive folder may not be listed again for long.
        return recovered

    def also_file(self, entry: Entry, paths: Sequence[str]) -> list[str]:
        for path in paths:
            refusal = self._prepare(self.folder_at(path))
            if refusal:
                raise StoreError(refusal.reason)
            link = f"{self._directory(path)}/{free_name(entry.key, self._directory(path), ())}"
            os.symlink(os.path.relpath(self.locate(entry), os.path.dirname(link)), link)
        return list(paths)

    def unfile(self, entry: Entry, paths: Sequence[str]) -> list[str]:
        unlinked = []
        for path in paths:
            directory = self._directory(path)
            ours = os.path.relpath(self.locate(entry), directory)
            with contextlib.suppress(FileNotFoundError), os.scandir(directory) as names:
                for link in names:
                    if link.is_symlink() and os.readlink(link) == ours and not os.path.exists(link):
                        os.unlink(link)
                        unlinked.append(path)
        return unlinked

    def remove_if_empty(self, path: str) -> bool:
        try:
            os.rmdir(self._directory(path))
        except OSError:
            return False
        return True

    def locate(self, entry: Entry) -> str:
        return f"{self._directory(entry.folder)}/{entry.key}"

    def find(self, location: str) -> tuple[str, str] | None:
        directory, name = os.path.split(os.path.abspath(location))
        directory = os.path.realpath(directory)
        for folder in self.folders():
            if os.path.realpath(self._directory(folder.name)) == directory:
                return folder.name, name
        # A file that was filed before its folder was left out can still be undone.
        path = directory.removeprefix(os.path.realpath(self._archive) + "/")
        return (path, name) if lies_in(path, self._tree.left_out) else None

    def watch(self, wake: Callable[[], None]) -> Watch:
        from sorterd.stores.disk.watching import DirectoryWatch

        roots = dict.fromkeys(self._settings.inboxes, self._settings.recursive)
        return DirectoryWatch(roots | {self._archive: True}, wake)

    def _directory(self, folder: str) -> str:
        return folder if _is_inbox(folder) else f"{self._archive}/{folder}"

    def _refuse_maildirs(self) -> None:
        for inbox in self._settings.inboxes:
            if mail_inbox(inbox, self._archive):
                raise StoreError(
                    f"inbox {short_path(inbox)} has become a Maildir, so it is not sorted as "
                    "plain files. Stop sorterd and run `sorterd init --fresh`."
                )

    def _prepare(self, folder: str) -> Refusal | None:
        """Return why nothing can be moved into the folder, if there is a reason."""
        directory = self._directory(folder)
        if _is_inbox(folder):
            there = os.path.isdir(directory)
            return None if there else Refusal(f"inbox {short_path(directory)} does not exist")
        return prepare_folder(folder, self._archive, self._tree)

    def _neighbours_in(self, folder: str) -> Neighbours:
        if folder not in self._neighbours:
            directory = self._directory(folder)
            try:
                self._neighbours[folder] = neighbours_in(directory, os.listdir(directory))
            except OSError:
                return Neighbours()  # The move itself will say what is wrong.
        return self._neighbours[folder]

    def _transfer(self, move: Move) -> Transfer:
        companions = move.target.name.split("/") if move.target.name else []
        source, target = self.locate(move.source), self.locate(move.target)
        return Transfer(source, target, move.source.fingerprint, companions)

    def _move(self, move: Move) -> Entry | Refusal:
        transfer, neighbours = self._transfer(move), self._neighbours_in(move.source.folder)
        if lock := neighbours.locks.get(move.source.key):
            return locked_by(lock)
        if neighbours.companions.get(move.source.key, []) != transfer.companions:
            return CHANGED
        try:
            if objection := objection_to_moving(transfer.source, transfer.fingerprint):
                return objection
            arrived_as = transfer.run()
        except FileExistsError:
            return Refusal("its new name has just been taken", waiting=True)
        except SourceChangedError:
            return CHANGED
        except OSError as error:
            folder = short_path(os.path.dirname(transfer.target))
            return refusal_for(error, f"it cannot be moved to {folder}")
        is_as_planned = arrived_as == move.target.fingerprint and not transfer.companions
        return move.target if is_as_planned else self._arrived(move)

    def _resolve(self, move: Move) -> Entry | None:
        transfer = self._transfer(move)
        try:
            left = transfer.resolve()
        except OSError as error:
            if os.path.lexists(transfer.source) and not os.path.lexists(transfer.target):
                return None
            raise StoreError(
                f"the interrupted move of {short_path(transfer.source)} cannot be finished: "
                f"{error}."
            ) from error
        return self._arrived(move) if left else None

    def _withdraw_partial_copy(self, hidden: str, grown: str) -> None:
        """Remove the copy that was filed of a file that has since grown, if it is a mere prefix."""
        for path in self._tree.paths:
            directory = self._directory(path)
            for name in os.listdir(directory):
                if retained.was_copied_to(hidden, f"{directory}/{name}"):
                    withdraw_copy(f"{directory}/{name}", grown)

    def _arrived(self, move: Move) -> Entry:
        """Return the entry at its destination, where a copy across filesystems has a new inode.

        If its size or time differs too, it keeps the old fingerprint, so the next scan reads it.
        """
        with contextlib.suppress(OSError):
            fingerprint = fingerprint_of(os.lstat(self.locate(move.target)))
            if same_size_and_time(fingerprint, move.source.fingerprint):
                return move.target._replace(name="", fingerprint=fingerprint)
        return move.target._replace(name="")

    def _sync(self, moves: Sequence[Move]) -> None:
        try:
            folders = {entry.folder for move in moves for entry in (move.source, move.target)}
            sync_directories(map(self._directory, folders))
        except OSError as error:
            raise StoreError(f"moves could not be written to disk: {error.strerror}.") from error


def _is_inbox(folder: str) -> bool:
    return folder.startswith("/")
