import contextlib

import pytest

from tests.safety.bench import Bench, other_filesystem


@pytest.fixture
def bench_with(tmp_path, monkeypatch):
    """With `across`, the inbox is on another filesystem. Commands use the bench's config."""
    with contextlib.ExitStack() as stack:

        def make(across=False, **keys):
            if across:
                keys["inbox"] = stack.enter_context(other_filesystem(tmp_path))
            bench = stack.enter_context(contextlib.closing(Bench(tmp_path, **keys)))
            monkeypatch.setenv("SORTERD_CONFIG", str(bench.config))
            return bench

        yield make


@pytest.fixture
def bench(bench_with):
    return bench_with()
