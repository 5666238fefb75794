"""The store's one connection, made when needed and dropped when in doubt."""

import contextlib
from collections.abc import Iterator

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, ProtocolError

from sorterd.stores.base import StoreError
from sorterd.stores.imap.login import Login, describe, hang_up


class Declined(Exception):  # noqa: N818 - an answer, not a fault
    """The server said no to one command, and the connection is still good."""


@contextlib.contextmanager
def declinable() -> Iterator[None]:
    """imaplib's error for a broken connection is a subclass of its error for a NO."""
    try:
        yield
    except (IMAPClientAbortError, ProtocolError):
        raise
    except IMAPClientError as error:
        raise Declined(describe(error)) from None


class Session:
    def __init__(self, login: Login) -> None:
        self._login = login
        self._client: IMAPClient | None = None

    @contextlib.contextmanager
    def client(self) -> Iterator[IMAPClient]:
        """A logged-in client with no folder open. Any failure inside becomes a `StoreError`."""
        client = self._revived() or self._login.connect()
        self._client = None
        try:
            yield client
        except BaseException as error:
            hang_up(client)
            if isinstance(error, OSError | IMAPClientError | Declined):
                raise StoreError(f"{self._login.account} failed: {describe(error)}.") from None
            raise
        self._client = client

    def _revived(self) -> IMAPClient | None:
        """Servers and routers drop a quiet connection, which is no reason to fail a pass."""
        if self._client is not None:
            try:
                leave_folder(self._client)
            except (OSError, IMAPClientError):
                hang_up(self._client)
                self._client = None
        return self._client

    def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            with contextlib.suppress(OSError, IMAPClientError):
                client.logout()
            hang_up(client)


def leave_folder(client: IMAPClient) -> None:
    """STATUS may be stale for the open folder. This always costs a round trip."""
    if client._imap.state != "SELECTED":
        client.noop()
    elif client.has_capability("UNSELECT"):
        client.unselect_folder()
    else:
        # CLOSE expunges, unless the folder is open read-only.
        client.select_folder("INBOX", readonly=True)
        client.close_folder()
    client.capabilities()  # cached by now, from among the replies that are about to be dropped
    client._imap.untagged_responses.clear()


def examine(client: IMAPClient, folder: str) -> int:
    """Open a folder read-only, so that nothing in it can change, and give its UIDVALIDITY."""
    with declinable():
        return int(client.select_folder(folder, readonly=True)[b"UIDVALIDITY"])
