import pytest

from sorterd.stores.imap import transfer
from tests.stores.wire import Wire


@pytest.fixture
def wired(request, place_of):
    """An account whose store, unlike its user, talks to the server through a `Wire`."""
    kind = getattr(request, "param", "imap")
    with Wire(place_of(kind).server.port) as wire:
        yield place_of(kind, wire.port), wire


@pytest.fixture
def no_wait(monkeypatch):
    monkeypatch.setattr(transfer, "IN_FLIGHT_SECONDS", 0)
