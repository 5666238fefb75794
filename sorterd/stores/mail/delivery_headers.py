"""Reads what the receiving server has written in a message's headers."""

import re

_VERDICT = re.compile(
    rb"\nX-(?i:(?P<spam>Spam(?:-Flag|-Status)?:\s*yes\b)"  # SpamAssassin, Amavis and Rspamd
    rb"|Microsoft-Antispam-Mailbox-Delivery:(?:.|\n[ \t])*?\bdest:(?P<folder>\w))"
)
_RECEIVED = re.compile(rb"\n(?i:Received):(.*(?:\n[ \t].*)*)")
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
LONGEST_HEADERS = 2**16


def delivered_to_junk(message: bytes) -> bool | None:
    """Return whether a message was first put in Junk, or None if its headers do not say.

    Microsoft names the folder: `J` is Junk and `I` the inbox. Other filters only call it spam.
    """
    found = _VERDICT.search(_headers(message))
    if found is None:
        return None
    return True if found["spam"] else {b"J": True, b"I": False}.get(found["folder"])


def received_at(message: bytes) -> float | None:
    """Return when the last server received a message, if its `Received` header says."""
    from email.utils import mktime_tz, parsedate_tz

    found = _RECEIVED.search(_headers(message))
    _, semicolon, date = (found[1] if found else b"").rpartition(b";")
    try:
        parsed = parsedate_tz(date.decode("latin-1")) if semicolon else None
        return float(mktime_tz(parsed)) if parsed else None
    except (ValueError, OverflowError):
        return None


def _headers(message: bytes) -> bytes:
    """Return the headers, with a line end before the first too."""
    end = _END_OF_HEADERS.search(message, 0, LONGEST_HEADERS)
    return b"\n" + message[: end.start() if end else LONGEST_HEADERS]
