import os
import signal

import pytest
from hypothesis import settings

from tests.home import Home
from tests.needs import corpora_root

# The tests run on every core, where the threads of BLAS would only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A shell's background job ignores Ctrl-C, and the commands that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("long", deadline=None, max_examples=2000, database=None, print_blob=True)
settings.load_profile("long" if os.environ.get("SORTERD_LONG") else "quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the real config, state and desktop."""
    home = tmp_path_factory.mktemp("xdg")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    of_systemd = ("NOTIFY_SOCKET", "JOURNAL_STREAM", "WATCHDOG_USEC", "INVOCATION_ID")
    for name in ("SORTERD_CONFIG", "DBUS_SESSION_BUS_ADDRESS", *of_systemd):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture(scope="session")
def corpora():
    return corpora_root()


@pytest.fixture
def home(tmp_path):
    """Three folders of four documents, and an empty inbox."""
    return Home(tmp_path)
