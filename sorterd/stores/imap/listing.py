"""Lists what an IMAP folder holds, as far as the server tells without sending any message."""

from collections.abc import Sequence
from typing import NamedTuple

from sorterd.stores.imap.client import Client, Status
from sorterd.stores.imap.fetching import BATCH_MESSAGES
from sorterd.stores.mail.names import from_utf7
from sorterd.system.iteration import batched


class Listing(NamedTuple):
    """A listing has the UIDs of one folder, and says which are unread or flagged."""

    stamp: str | None
    validity: int
    uids: list[int]
    unread: set[int]
    flagged: set[int]

    def is_seen(self, uid: int) -> bool:
        """Return whether the user has read or flagged a message."""
        return uid not in self.unread or uid in self.flagged


def list_folder(client: Client, folder: str, stamp: str | None) -> Listing:
    """Examine a folder, and list the messages that are not marked as deleted."""
    validity = client.examine(folder)
    uids = client.uids("UNDELETED") if client.examined.messages else []
    unread, flagged = (set(client.uids(flag) if uids else ()) for flag in ("UNSEEN", "FLAGGED"))
    return Listing(stamp, validity, uids, unread, flagged)


class Marks:
    """Marks are the flags or the Gmail labels of all the messages in the examined folder.

    With CONDSTORE, only those that have changed since the last call are sent again.
    """

    def __init__(self) -> None:
        self._earlier: dict[tuple[str, str], tuple[Status, dict[int, list[str]]]] = {}

    def flags(self, client: Client, folder: str, uids: Sequence[int]) -> dict[int, list[str]]:
        return self._fetch(client, folder, uids, "FLAGS")

    def gmail_labels(
        self, client: Client, folder: str, uids: Sequence[int]
    ) -> dict[int, list[str]]:
        labels = self._fetch(client, folder, uids, "X-GM-LABELS")
        return {uid: [from_utf7(name) or name for name in labels[uid]] for uid in uids}

    def _fetch(
        self, client: Client, folder: str, uids: Sequence[int], item: str
    ) -> dict[int, list[str]]:
        now = client.examined
        then, earlier = self._earlier.get((folder, item), (now, {}))
        can_update = bool(earlier and then.modseq) and then.validity == now.validity
        can_update = can_update and client.has_capability("CONDSTORE")
        marks = {uid: earlier.get(uid, []) for uid in uids}
        modifiers = [f"CHANGEDSINCE {then.modseq}"] if can_update else None
        for batch in batched(uids, BATCH_MESSAGES):
            replies = client.fetch(batch, [item], modifiers)
            for uid, reply in replies.items():
                marks[uid] = [_text(word) for word in reply.get(item.encode(), ())]
        self._earlier[folder, item] = now, marks
        return marks


def _text(word: bytes | int) -> str:
    return word.decode(errors="replace") if isinstance(word, bytes) else str(word)
