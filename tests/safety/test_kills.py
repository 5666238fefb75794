"""A sample of `kills.py`, or with SORTERD_LONG=1 all of it."""

import pytest

from tests.safety.bench import LONG
from tests.safety.kills import KINDS, kill


@pytest.mark.parametrize("kind", KINDS)
def test_the_daemon_recovers_from_sigkill(kind):
    times, stride = (100, 1) if LONG else (2, 4) if kind in KINDS[-2:] else (4, 7)
    assert kill(kind, times, stride) == times
