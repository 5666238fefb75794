"""Downloads messages from the open folder, in batches, without marking them read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sorterd.stores.base import Content, Known, Refusal
from sorterd.stores.imap.client import Client, DeclinedError, declinable
from sorterd.stores.mail.delivery_headers import delivered_to_junk
from sorterd.stores.mail.first_part import readable_part
from sorterd.stores.mail.messages import GONE, mail_digest

BATCH_MESSAGES = 500  # This keeps a command under the 8 kB that RFC 7162 asks of clients.
BATCH_BYTES = 16 * 2**20
FIRST_PART_BYTES = 256 * 2**10
"""How much of a larger message is downloaded. The rest is nearly always attachments."""

_DIGESTED_BYTES = FIRST_PART_BYTES // 4
_MOST_DECLINED = 8


class _Summary(NamedTuple):
    """A summary is what the server tells of a message without sending it."""

    size: int
    date: float
    identity: str


class Fetcher:
    """Serves one read of the store. It downloads no message that it or the journal already has."""

    def __init__(self, known: Known | None) -> None:
        self._known = known
        self._digests: dict[str, bytes] = {}
        self._declined = 0
        self._refusal = GONE
        self.bytes_fetched = 0

    def fetch_some(
        self, client: Client, uids: Sequence[int], most_bytes: float
    ) -> list[Content | Refusal]:
        """Return the results for as many of the first UIDs as make one batch, and at least one.

        One damaged message fails a whole FETCH, so a batch that is declined is halved. A server
        that declines message after message is left in peace until the next pass.
        """
        if self._declined >= _MOST_DECLINED:
            return [self._refusal] * len(uids)
        uids = uids[: 1 if self._declined else min(BATCH_MESSAGES, client.message_limit)]
        while True:
            try:
                with declinable():
                    results = self._fetch(client, uids, min(most_bytes, BATCH_BYTES))
            except DeclinedError as answer:
                if len(uids) > 1:
                    uids = uids[: len(uids) // 2]
                    continue
                self._declined += 1
                self._refusal = Refusal(f"the server would not send the message: {answer}")
                return [self._refusal]
            self._declined = 0
            return results

    def _fetch(
        self, client: Client, uids: Sequence[int], most_bytes: float
    ) -> list[Content | Refusal]:
        summaries = _summaries(client, uids)
        identities = {summary.identity for summary in summaries.values() if summary.identity}
        if self._known and identities:
            self._digests |= self._known.digests_by_identity(identities)
        batch: list[int] = []
        small: list[int] = []
        large: list[int] = []
        total = 0
        for uid in uids:
            summary = summaries.get(uid)
            if summary and summary.identity not in self._digests:
                total += min(summary.size, FIRST_PART_BYTES)
                if batch and total > most_bytes:
                    break
                (large if summary.size > FIRST_PART_BYTES else small).append(uid)
            batch.append(uid)
        bodies = self._bodies(client, small) | self._bodies(client, large, FIRST_PART_BYTES)
        results: list[Content | Refusal] = []
        for uid in batch:
            summary = summaries.get(uid)
            if summary and uid in bodies:
                data = bodies[uid]
                digest = self._digest(client, uid, data, summary.date)
                data = readable_part(data) if len(data) == FIRST_PART_BYTES else data
                junk = delivered_to_junk(data)
                results.append(
                    Content(digest, data, summary.date, summary.identity, delivered_to_junk=junk)
                )
            elif summary and (known := self._digests.get(summary.identity)):
                results.append(Content(known, b"", summary.date, summary.identity, is_known=True))
            else:
                results.append(GONE)
        # Only now, as the caller has nothing of a batch that fails halfway.
        self._digests |= {c.identity: c.digest for c in results if isinstance(c, Content)}
        self._digests.pop("", None)
        return results

    def _bodies(self, client: Client, uids: Sequence[int], limit: int = 0) -> dict[int, bytes]:
        bodies = _bodies(client, uids, limit)
        self.bytes_fetched += sum(map(len, bodies.values()))
        return bodies

    def _digest(self, client: Client, uid: int, data: bytes, date: float) -> bytes:
        """Return the digest, in the form that release 0.1.0 gave it if that knew the message."""
        is_large = len(data) >= FIRST_PART_BYTES
        if is_large and self._known and (earlier := self._known.digests_of_whole_messages(date)):
            whole = mail_digest(self._bodies(client, [uid]).get(uid, b""))
            if whole in earlier:
                return whole
        return _first_part_digest(data)


def fetch_whole(client: Client, uid: int) -> Content | Refusal:
    summary, data = _summaries(client, [uid]).get(uid), _bodies(client, [uid]).get(uid)
    if summary is None or data is None:
        return GONE
    return Content(_first_part_digest(data), data, summary.date, summary.identity)


def possible_digests(client: Client, uids: Sequence[int]) -> Iterator[tuple[int, set[bytes]]]:
    """Yield each message's UID with the digests that a journal of any age may know it by."""
    for uid in uids:
        try:
            with declinable():
                bodies = _bodies(client, [uid])
        except DeclinedError:
            continue
        for data in bodies.values():
            yield uid, {mail_digest(data), _first_part_digest(data)}


def _first_part_digest(data: bytes) -> bytes:
    """Return a digest that needs no more than the first part. Servers only estimate sizes."""
    return mail_digest(data, _DIGESTED_BYTES if len(data) >= FIRST_PART_BYTES else None)


def _summaries(client: Client, uids: Sequence[int]) -> dict[int, _Summary]:
    items = ["RFC822.SIZE", "INTERNALDATE", *(["X-GM-MSGID"] if client.is_gmail else [])]
    return {
        uid: _Summary(
            size=reply.get(b"RFC822.SIZE") or 0,
            date=date.timestamp() if (date := reply.get(b"INTERNALDATE")) else 0.0,
            identity=str(reply.get(b"X-GM-MSGID", "")),
        )
        for uid, reply in client.fetch(uids, items).items()
    }


def _bodies(client: Client, uids: Sequence[int], limit: int = 0) -> dict[int, bytes]:
    replies = client.fetch(uids, [f"BODY.PEEK[]<0.{limit}>" if limit else "BODY.PEEK[]"])
    bodies = {uid: reply.get(b"BODY[]<0>", reply.get(b"BODY[]")) for uid, reply in replies.items()}
    return {uid: data for uid, data in bodies.items() if data is not None}
