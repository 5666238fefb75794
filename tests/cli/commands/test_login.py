"""`sorterd login`, against an authorisation server on loopback."""

import re
import stat
import threading
import time

import pytest
import requests

from sorterd.cli.commands import login
from sorterd.stores.imap.account import parse_archive
from sorterd.stores.imap.secret import grant_file
from tests.authorisation import AuthorisationServer
from tests.cli.in_process import run
from tests.dovecot import PASSWORD
from tests.end_to_end.mailboxes import actions, deliver, fill
from tests.stores.conftest import account, dovecot, place_of  # noqa: F401
from tests.stores.imap.test_login import failure
from tests.stores.places import inbox_of

# ruff: noqa: F811


@pytest.fixture
def provider(monkeypatch):
    def browse(address):
        threading.Thread(target=requests.get, args=[address], daemon=True).start()

    monkeypatch.setattr(login, "_show_address", browse)
    monkeypatch.setattr("sorterd.stores.imap.sign_in._SLOW_DOWN_SECONDS", 0.01)
    with AuthorisationServer(access_token=PASSWORD) as server:
        yield server


def sign_in(account, provider, *options, status=0):
    return run("login", account.settings["archive"], *provider.options(), *options, status=status)


def an_hour_passes(monkeypatch):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 3600)


@pytest.mark.parametrize("flow", [[], ["--device"]])
def test_one_sign_in_serves_init_and_is_renewed_from_then_on(account, provider, flow, monkeypatch):
    said = sign_in(account, provider, *flow).output
    assert ("ABCD-EFGH" in said) == bool(flow)
    fill(account)
    said += run("init", account.settings["archive"], "--inbox", "INBOX").output
    for refreshes in range(3):
        deliver(account, "Bills")
        assert (actions(), provider.refreshes) == (["moved"], refreshes)
        an_hour_passes(monkeypatch)
    assert PASSWORD not in said
    file = grant_file(parse_archive(account.settings["archive"])[0])
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]


def test_a_client_secret_is_read_from_a_file(account, provider, tmp_path, monkeypatch):
    provider.secret = "s3cret"
    assert "invalid_client" in sign_in(account, provider, status=1).stderr
    (tmp_path / "secret").write_text("s3cret\r\n")
    sign_in(account, provider, f"--client-secret-file={tmp_path}/secret")
    an_hour_passes(monkeypatch)
    assert inbox_of(account.open(password_file=None)) == "INBOX"


def test_a_token_that_the_mail_server_rejects_is_renewed_at_once_but_only_once(account, provider):
    provider.access_token = "withdrawn"
    sign_in(account, provider)
    assert "refused the login" in failure(account.open(password_file=None))
    assert provider.refreshes == 1
    provider.access_token = PASSWORD
    assert inbox_of(account.open(password_file=None)) == "INBOX"


def test_a_revoked_grant_is_mended_by_the_command_that_is_advised(account, provider, monkeypatch):
    sign_in(account, provider)
    provider.refresh_token = None
    an_hour_passes(monkeypatch)
    advice = re.search(
        "invalid_grant. Run `sorterd (.*)`", failure(account.open(password_file=None))
    )
    run(*advice[1].split())
    assert inbox_of(account.open(password_file=None)) == "INBOX"


def test_a_sign_in_that_the_user_declines_keeps_nothing(account, provider, private_home):
    provider.consents = False
    assert "access_denied" in sign_in(account, provider, status=1).stderr
    assert not list(private_home.rglob("oauth.json"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--token-url=http://login.invalid/token"], "not an https://"),
        ([], "Give --authorize-url"),
        (["--device"], "Give --device-url"),
    ],
)
def test_a_sign_in_that_cannot_be_safe_or_complete_is_not_begun(options, cause):
    words = ["login", "imaps://me@127.0.0.1:1", "--client-id=app", *options]
    assert cause in run(*words, status=2).stderr
