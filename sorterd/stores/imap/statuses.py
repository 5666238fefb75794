"""STATUS: what a server tells of its folders without opening them."""

import contextlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import ProtocolError
from imapclient.response_parser import parse_response

from sorterd.stores.imap.session import Declined, declinable
from sorterd.stores.mail.names import to_utf7

Status = Mapping[bytes, Any]

_ASKED_AT_ONCE = 100
"""Few enough to fit in the sockets' buffers, since we read nothing until all are sent."""


def status(client: IMAPClient, folder: str) -> Status | None:
    """None if the folder does not exist or may not be opened."""
    try:
        with declinable():
            return dict(client.folder_status(folder, _items(client)))
    except Declined:
        return None


def statuses(client: IMAPClient, folders: Sequence[str]) -> dict[str, Status | None]:
    """Without a round trip for each (RFC 3501, 5.5), which neither library offers.

    Answers may come in any order. A folder that none of them plainly names is asked for alone.
    """
    imap, items = client._imap, _items(client)
    question = f"({' '.join(items)})"
    for start in range(0, len(folders), _ASKED_AT_ONCE):
        some = map(client._normalise_folder, folders[start : start + _ASKED_AT_ONCE])
        for tag in [imap._command("STATUS", name, question) for name in some]:
            with contextlib.suppress(Declined), declinable():
                imap._command_complete("STATUS", tag)
    # A server may volunteer a few items at any time.
    wanted = {item.encode() for item in items}
    told = filter(None, map(_parse, imap.untagged_responses.pop("STATUS", [])))
    answers = {name: found for name, found in told if wanted <= found.keys()}
    return {name: answers.get(to_utf7(name)) or status(client, name) for name in folders}


def _items(client: IMAPClient) -> list[str]:
    items = ["UIDVALIDITY", "UIDNEXT", "MESSAGES"]
    return [*items, "HIGHESTMODSEQ"] if client.has_capability("CONDSTORE") else items


@lru_cache(maxsize=4096)
def _parse(line: bytes | tuple[bytes, bytes]) -> tuple[str, Status] | None:
    """Cached, as most of an idle daemon's work would be to parse the same lines again."""
    with contextlib.suppress(ProtocolError, ValueError):
        match parse_response([line]):
            case bytes() | int() as name, tuple(pairs):
                spelling = name.decode() if isinstance(name, bytes) else str(name)
                return spelling, dict(zip(pairs[::2], pairs[1::2], strict=True))
    return None
