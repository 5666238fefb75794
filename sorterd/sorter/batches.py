"""How many moves are made at once. Each batch costs a sync of every folder that it touches."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")

BATCH = 256
_LARGEST_BATCH = 2048
_QUICK_SECONDS = 0.25


def in_batches(parts: Iterator[list[T]], is_next_ready: Callable[[], bool]) -> Iterator[list[T]]:
    """Batches grow while the caller is quick with them. It gets a short one rather than wait."""
    size = BATCH
    waiting: list[T] = []
    while True:
        while len(waiting) < size and (not waiting or is_next_ready()):
            if (part := next(parts, None)) is None:
                break
            waiting += part
        if not waiting:
            return
        started = time.monotonic()
        yield waiting[:size]
        del waiting[:size]
        is_quick = time.monotonic() - started < _QUICK_SECONDS
        size = min(2 * size, _LARGEST_BATCH) if is_quick else BATCH
