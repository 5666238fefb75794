"""Reads what a server's spam filter has written in a message's headers."""

import re

_VERDICT = re.compile(
    rb"\nX-(?i:(?P<spam>Spam(?:-Flag|-Status)?:\s*yes\b)"  # SpamAssassin, Amavis and Rspamd
    rb"|Microsoft-Antispam-Mailbox-Delivery:(?:.|\n[ \t])*?\bdest:(?P<folder>\w))"
)
_END_OF_HEADERS = re.compile(rb"\n\r?\n")
_LONGEST_HEADERS = 2**16


def delivered_to_junk(message: bytes) -> bool | None:
    """Return whether a message was first put in Junk, or None if its headers do not say.

    Microsoft names the folder: `J` is Junk and `I` the inbox. Other filters only call it spam.
    """
    head = b"\n" + message[:_LONGEST_HEADERS]
    end = _END_OF_HEADERS.search(head)
    found = _VERDICT.search(head, 0, end.start() if end else len(head))
    if found is None:
        return None
    return True if found["spam"] else {b"J": True, b"I": False}.get(found["folder"])
