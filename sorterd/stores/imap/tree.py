"""Turns a server's folders into paths below the archive, whatever its separator and namespaces."""

import logging
from functools import cache

from sorterd.errors import UsageError
from sorterd.stores.base import MissingFolderError
from sorterd.stores.imap.client import Client
from sorterd.stores.mail.names import from_utf7, new_folder_parts
from sorterd.stores.mail.topics import Topics, is_set_aside
from sorterd.stores.settings import StoreSettings

log = logging.getLogger(__name__)

_HOLDS_NO_MAIL = {rb"\noselect", rb"\nonexistent"}
_SPECIAL_USE = set(
    rb"\all \archive \drafts \flagged \important \junk \sent \trash \snoozed \scheduled".split()
)
_SET_ASIDE = {rb"\archive", rb"\junk", rb"\trash"}

Parts = tuple[str, ...]


class Tree:
    """A tree holds the inboxes and the topic folders in one answer to LIST."""

    def __init__(self, client: Client, settings: StoreSettings, root: str) -> None:
        flags, self._separator = _list(client)
        self._personal, self._foreign = self._namespaces(client)
        self._root = self._resolve(root)
        names = {
            self._split(name): name for name, marks in flags.items() if not marks & _HOLDS_NO_MAIL
        }
        if root and not any(_starts(self._split(name), self._root) for name in flags):
            raise MissingFolderError(
                f"the archive folder {root} is not on the server. Check the URL."
            )
        self.inboxes = list(dict.fromkeys(self._inbox(names, name) for name in settings.inboxes))
        paths = {name: path for name in flags if (path := self._path(self._split(name)))}
        marked = [path for name, path in paths.items() if flags[name] & _SPECIAL_USE]
        self._topics = Topics(settings, paths.values(), marked)
        self._names = {path: name for name, path in paths.items()}
        self.archive = {
            name: paths[name]
            for name in names.values()
            if name not in self.inboxes and paths.get(name, "") in self._topics
        }
        self.paths: dict[str, str | None] = dict.fromkeys(self.inboxes) | self.archive
        """The path of each topic, and None for each inbox."""
        others = {
            name: parts
            for parts, name in names.items()
            if name not in self.archive and name not in self.inboxes and not self._is_shared(parts)
        }
        aside = [self._split(name) for name, marks in flags.items() if marks & _SET_ASIDE]
        self.set_aside = [
            name
            for name, parts in others.items()
            if is_set_aside(parts) or any(_starts(parts, top) for top in aside)
        ]
        """Archive, Junk, Trash and all below them, from which the user may drag a message back."""
        archives = (name for name, marks in flags.items() if rb"\archive" in marks)
        self.outside_the_inbox = next(archives, "Archive" if "Archive" in flags else None)
        """The folder for a message that has a label and is in no other folder, on Proton."""

    def name_at(self, path: str) -> str:
        """Return the server's name for a path. Raise `UsageError` if no category can be there."""
        self._topics.require(path)
        name = self._names.get(path)
        if name is None:
            parts = (*self._root, *new_folder_parts(path, self._separator))
            if (len(parts) > 1 and not self._separator) or self._path(parts) != path:
                raise UsageError(f"this server cannot hold a folder at {path!r}. Choose another.")
            name = self._separator.join(parts)
        if name in self.inboxes:
            raise UsageError(f"{path!r} is an inbox, so it cannot be a category.")
        return name

    def _namespaces(self, client: Client) -> tuple[Parts, list[Parts]]:
        if not client.has_capability("NAMESPACE"):
            return (), []
        personal, others, shared = (spaces or () for spaces in client.namespace())
        foreign = [self._split(prefix) for prefix, _ in (*others, *shared) if prefix]
        return next((self._split(prefix) for prefix, _ in personal), ()), foreign

    def _split(self, name: str) -> Parts:
        parts = name.split(self._separator) if self._separator else [name]
        if parts[0].upper() == "INBOX":
            parts[0] = "INBOX"
        return tuple(filter(None, parts))

    def _resolve(self, written: str) -> Parts:
        """Split a name as a user writes it: with `/` or the separator, and with a prefix or not."""
        parts = self._split(written.replace("/", self._separator or "/"))
        if parts == ("INBOX",) or any(_starts(parts, p) for p in (self._personal, *self._foreign)):
            return parts
        return self._personal + parts

    def _inbox(self, names: dict[Parts, str], written: str) -> str:
        name = names.get(self._split(written)) or names.get(self._resolve(written))
        if name is None:
            raise MissingFolderError(
                f"inbox {written} is not on the server. Name an IMAP folder, such as INBOX."
            )
        return name

    def _is_shared(self, parts: Parts) -> bool:
        """Return whether a folder is in another's namespace, unless the URL leads there."""
        return any(_starts(parts, p) and not _starts(self._root, p) for p in self._foreign)

    def _path(self, parts: Parts) -> str:
        """Return the path below the archive, or "" for a folder outside it."""
        if not _starts(parts, self._root) or self._is_shared(parts):
            return ""
        return "/".join(
            part.replace("/", "\N{DIVISION SLASH}") for part in parts[len(self._root) :]
        )


def _starts(parts: Parts, prefix: Parts) -> bool:
    return parts[: len(prefix)] == prefix


def _list(client: Client) -> tuple[dict[str, set[bytes]], str]:
    """Return each folder's flags, and the separator."""
    client.folder_encode = False  # one misspelt name must not fail the whole list
    try:
        listed = client.list_folders()
    finally:
        client.folder_encode = True
    flags, separator = {}, ""
    for marks, divider, raw in listed:
        spelling = raw.decode(errors="replace") if isinstance(raw, bytes) else raw or "NIL"
        name = from_utf7(spelling)
        if name is None:
            _warn_once(spelling)
            continue
        flags[name] = {mark.lower() for mark in marks}
        if divider and (not separator or name.upper() == "INBOX"):
            separator = divider.decode()
    return flags, separator


@cache
def _warn_once(spelling: str) -> None:
    log.warning("Folder %r is left alone: its name is not valid in IMAP. Rename it.", spelling)
