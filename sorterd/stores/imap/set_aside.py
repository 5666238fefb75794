"""Finds what Archive, Junk and Trash hold, and what has passed through them unseen."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from sorterd.stores.imap.client import Client, DeclinedError, Status, declinable
from sorterd.stores.imap.fetching import BATCH_MESSAGES
from sorterd.stores.mail.store import DELIVERY_SECONDS
from sorterd.system.iteration import batched

_DAY = 86400


def recent_dates(client: Client, folder: str, since: float, unread_only: bool) -> list[float]:
    """Return when a folder's last messages were received, from about `since` on."""
    day = datetime.fromtimestamp(max(0, since - _DAY), UTC).date()  # Servers have time zones.
    try:
        with declinable():
            client.examine(folder)
            uids = sorted(client.search(["UNSEEN"] * unread_only + ["UNDELETED", "SINCE", day]))
            replies = client.fetch(uids[-BATCH_MESSAGES:], ["INTERNALDATE"])
    except DeclinedError:
        return []
    dates = (reply.get(b"INTERNALDATE") for reply in replies.values())
    return [date.timestamp() for date in dates if date]


def skips_no_uids(statuses: Iterable[Status | None]) -> bool:
    """Return whether some folder shows that the server counts UIDs one by one, as most do."""
    return any(s and s.messages > 1 and s.next_uid <= 2 * s.messages for s in statuses)


def count_gone(client: Client, folder: str, status: Status, first_uid: int) -> int:
    """Return how many of the UIDs that a folder has given out, from this one on, have left it."""
    if not client.opens_as(folder, status.validity):
        return 0
    given = range(first_uid, status.next_uid)
    present = client.uids("UID", f"{first_uid}:*", "UNDELETED") if status.messages else []
    return len(given) - sum(uid in given for uid in present)


def saved_on_receipt(client: Client, uids: Sequence[int]) -> set[int]:
    """Return the UIDs that entered the open folder when they were received, by RFC 8514.

    Dovecot gives a Maildir file's ctime, so there a message that a client saw late is not one.
    """
    prompt = set()
    for batch in batched(uids, min(BATCH_MESSAGES, client.message_limit)):
        for uid, reply in client.fetch(batch, ["INTERNALDATE", "SAVEDATE"]).items():
            received, saved = reply.get(b"INTERNALDATE"), _parse_date(reply.get(b"SAVEDATE"))
            if received and saved and saved.timestamp() - received.timestamp() <= DELIVERY_SECONDS:
                prompt.add(uid)
    return prompt


def _parse_date(text: bytes | None) -> datetime | None:
    try:
        return parsedate_to_datetime(text.decode()) if text else None
    except ValueError:
        return None
