"""The real `login` with a real browser, and then the real daemon, as at Microsoft 365.

Dovecot asks the authorisation server about each token.
"""

import json
import os
import re
import subprocess
from contextlib import closing

import pytest

from tests.authorisation import AuthorisationServer
from tests.browser import browser  # noqa: F401
from tests.cli.in_process import run
from tests.dovecot import Dovecot
from tests.end_to_end.mailboxes import deliver, fill
from tests.home import PROGRAM, Daemon, until
from tests.stores import providers
from tests.stores.places import Account

# ruff: noqa: F811


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with AuthorisationServer(asks=True) as provider:
        config = providers.SERVER + provider.for_dovecot(tmp_path_factory.mktemp("oauth"))
        with Dovecot(config) as dovecot:
            yield provider, dovecot


def in_the_browser(login, page, opened):
    address = until(lambda: opened.exists() and opened.read_text().strip())
    assert address in login.stdout.readline() + login.stdout.readline()
    page.goto(address)
    page.click("button")
    page.get_by_text("go back to sorterd").wait_for()


def on_another_device(login, page, opened):
    address, code = re.search(r"open (\S+) .* code (\S+)", login.stdout.readline()).groups()
    page.goto(address)
    page.fill("input", code)
    page.click("button")


@pytest.mark.parametrize("consent", [in_the_browser, on_another_device])
def test_the_daemon_renews_the_token_of_a_sign_in(
    servers, browser, consent, tmp_path, private_home
):
    provider, dovecot = servers
    opener, opened = tmp_path / "opener", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    opener.chmod(0o755)
    with (
        providers.Exchange(dovecot) as wire,
        closing(Account(dovecot, wire.port, separator="/", user=wire.user)) as account,
    ):
        provider.user, provider.refreshes, url = account.user, 0, account.settings["archive"]
        words = [PROGRAM, "login", url, *provider.options()]
        words += ["--device"] * (consent is on_another_device)
        environment = os.environ | {"BROWSER": str(opener)}
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as login:
            try:
                with browser.new_page() as page:
                    consent(login, page, opened)
                assert login.wait(60) == 0
            finally:
                login.kill()
        fill(account)
        run("init", url, "--inbox", "INBOX")
        with Daemon(tmp_path / "log") as daemon:
            until(lambda: wire.sent("IDLE"))
            assert provider.refreshes == 0
            (file,) = private_home.rglob("oauth.json")
            file.write_text(json.dumps(json.loads(file.read_text()) | {"expires_at": 1}))
            provider.valid_tokens.clear()
            wire.cut()  # Microsoft ends a session when its token expires.
            deliver(account, "Bills")
            until(lambda: not account.contents(None))
            assert (provider.refreshes, daemon.stop()) == (1, 0)
        assert not any(token in daemon.log for token in [*provider.valid_tokens, "refresh-"])
