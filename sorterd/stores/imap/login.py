"""Makes connections, with verified TLS, the login, and a growing pause after each failure."""

import contextlib
import hashlib
import re
import ssl
import threading
from time import monotonic

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from sorterd import __version__
from sorterd.console.terminal import local_time
from sorterd.errors import UsageError
from sorterd.stores.base import StoreError, ThrottledError
from sorterd.stores.imap.account import Account, is_loopback
from sorterd.stores.imap.client import Client, DeclinedError, back_off_seconds, declinable, describe
from sorterd.stores.imap.secret import read_secret, uses_grant
from sorterd.stores.imap.usage import Usage
from sorterd.stores.settings import StoreSettings

FIRST_PAUSE, LOGIN_PAUSE, LONGEST_PAUSE = 1, 60, 300
REJECTED_PAUSE = 3600
"""Servers lock an account after a few bad logins, so the same secret waits this long."""

_SERVER_IS_BUSY = re.compile(
    r"\[(UNAVAILABLE|INUSE|LIMIT|SERVERBUG)\]|too many (\w+ )?(connections|sessions)|temporar"
    r"|maximum number of connections|try again later|authenticated but not connected",
    re.IGNORECASE,
)
_MECHANISM_REFUSED = re.compile(r"\bBAD\b|(?i:mechanism|not support|unsupported|not allowed)")


class Login:
    """Makes all of an account's connections, so that one failure holds them all back."""

    def __init__(self, account: Account, settings: StoreSettings) -> None:
        self._uses_grant = uses_grant(account, settings)
        self._auth = settings.auth
        if self._uses_grant and self._auth == "password":
            self._auth = "xoauth2"
        self.account = account
        self.usage = Usage(account)
        self._settings = settings
        self._starttls = _needs_starttls(account, settings)
        self._lock = threading.Lock()
        self._failure = ""
        self._pause = 0
        self._next_try = 0.0
        self._rejected = b""
        self._rejected_until = 0.0
        self._rejection = ""

    def respect_back_off(self, error: Exception | None = None) -> None:
        """Raise `ThrottledError` if the server has asked for a pause, earlier or by this error."""
        if error and (seconds := back_off_seconds(error)) is not None:
            self.usage.pause(seconds)
        if until := self.usage.paused_until():
            moment = local_time(until + 1, "%H:%M:%S")
            raise ThrottledError(f"{self.account} has asked for a pause, until {moment}.") from None

    def connect(self) -> Client:
        """Return a client that has logged in. During a back-off, repeat the last error instead."""
        with self._lock:
            self.respect_back_off()
            if monotonic() < self._next_try:
                raise StoreError(self._failure)
            try:
                client = self._attempt()
            except ThrottledError:
                raise
            except StoreError as error:
                self._failure = str(error)
                self._pause = min(max(2 * self._pause, FIRST_PAUSE), LONGEST_PAUSE)
                self._next_try = monotonic() + self._pause
                raise
            self._pause, self._rejected = 0, b""
            return client

    def _attempt(self) -> Client:
        try:
            secret = self._secret()
        except StoreError:
            self._pause = max(self._pause, LOGIN_PAUSE // 2)  # the command may prompt the user
            raise
        if _mark(secret) == self._rejected and monotonic() < self._rejected_until:
            raise StoreError(self._rejection)
        try:
            return self._open(secret)
        except ssl.SSLCertVerificationError as error:
            raise StoreError(
                f"the certificate of {self.account} is not trusted: {error.verify_message}. "
                "Check the host name, or set ca_file if the server has a private CA."
            ) from None
        except (OSError, IMAPClientError, UnicodeError) as error:
            self.respect_back_off(error)
            cause = describe(error).replace(secret, "***")
            if not _is_rejection(error):
                raise StoreError(f"cannot connect to {self.account}: {cause}.") from None
        is_first = not self._rejected
        self._rejected, self._rejected_until = _mark(secret), monotonic() + REJECTED_PAUSE
        what = "password" if self._auth == "password" else "token"
        self._rejection = (
            f"{self.account} refused the login: {cause}. Check the user name and the {what}."
        )
        if self._uses_grant and is_first:  # A token can be withdrawn before its time.
            return self._attempt()
        self._pause = max(self._pause, LOGIN_PAUSE // 2)
        raise StoreError(self._rejection)

    def _secret(self) -> str:
        if not self._uses_grant:
            return read_secret(self._settings)
        from sorterd.stores.imap.oauth import access_token

        return access_token(self.account, rejected=lambda token: _mark(token) == self._rejected)

    def _open(self, secret: str) -> Client:
        context = self._tls_context() if self.account.scheme == "imaps" or self._starttls else None
        client = Client(self.account, context, self._settings.imap_timeout_seconds)
        try:
            if self._starttls:
                self._secure(client, context)
            self._authenticate(client, secret)
            if client.has_capability("ID"):  # 163.com opens no folder for a nameless client.
                with contextlib.suppress(DeclinedError), declinable():
                    client.id_({"name": "sorterd", "version": __version__})
        except BaseException:
            client.hang_up()
            raise
        return client

    def _tls_context(self) -> ssl.SSLContext:
        try:
            return ssl.create_default_context(cafile=self._settings.ca_file)
        except OSError as error:
            raise StoreError(
                f"cannot load ca_file {self._settings.ca_file}: {describe(error)}. "
                "It must hold certificates in PEM form."
            ) from None

    def _secure(self, client: Client, context: ssl.SSLContext | None) -> None:
        if not client.has_capability("STARTTLS"):
            raise StoreError(
                f"{self.account} does not offer STARTTLS, so no password was sent. Use imaps://."
            )
        client.starttls(context)

    def _authenticate(self, client: Client, secret: str) -> None:
        user = self.account.user
        if self._auth == "xoauth2":
            client.oauth2_login(user, secret)
        elif self._auth == "oauthbearer":
            client.oauthbearer_login(user, secret)
        elif client.has_capability("AUTH=PLAIN") and _plain_login(client, user, secret):
            return
        elif (user + secret).isascii():
            client.login(user, secret)
        else:
            raise StoreError(f"{self.account} takes only ASCII user names and passwords.")


def _plain_login(client: Client, user: str, password: str) -> bool:
    """Log in by AUTH=PLAIN. Return False if the server refuses the mechanism that it offered."""
    challenges = []

    def respond(challenge: bytes) -> str:
        challenges.append(challenge)
        return f"\0{user}\0{password}"

    try:
        client.sasl_login("PLAIN", respond)
    except LoginError as error:
        is_refused = not challenges or _MECHANISM_REFUSED.search(str(error))
        if is_refused and _is_rejection(error) and not client.has_capability("LOGINDISABLED"):
            return False
        raise
    return True


def _mark(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def _is_rejection(error: Exception) -> bool:
    """Return whether the secret was wrong. A dropped line or a busy server is a LoginError too."""
    return (
        isinstance(error, LoginError)
        and not isinstance(error.__context__, IMAPClientAbortError)
        and not _SERVER_IS_BUSY.search(str(error))
        and back_off_seconds(error) is None
    )


def _needs_starttls(account: Account, settings: StoreSettings) -> bool:
    if account.scheme == "imaps":
        if settings.starttls:
            raise UsageError("starttls is for imap:// URLs; imaps:// is encrypted from the start.")
        return False
    if settings.starttls is None:
        return not is_loopback(account.host) or settings.ca_file is not None
    if not settings.starttls and not is_loopback(account.host):
        raise UsageError(
            f"with starttls = false the password would travel to {account.host} in cleartext, "
            "which is allowed only on loopback. Remove that setting, or use imaps://."
        )
    return settings.starttls
