"""Using the other cores for work in Python, by forking: the workers start with all that we have."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from sorterd.errors import SorterdError
from sorterd.lifetime import die_with

Task = TypeVar("Task")
Done = TypeVar("Done")

_MOST_WORKERS = 4
"""More would only wait for the one process that writes the journal."""
_function: Callable[[Any], Any]


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def can_fork() -> bool:
    """Not with other threads about, as in the daemon: a lock that one holds would stay locked."""
    return cores() > 1 and threading.active_count() == 1


def forked_map(
    function: Callable[[Task], Done],
    tasks: Iterable[Task],
    ahead: int,
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[Done]:
    """`map`, with workers keeping up to `ahead` tasks in front of the caller, who helps if idle.

    `function` must not touch the journal or a connection, and no file lock may be held.
    `meanwhile` is called once the workers have started.
    """
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    workers = min(cores() - 1, _MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, get_context("fork"), _adopt, (function, os.getpid()))
    try:
        submitted = ((task, pool.submit(_call, task)) for task in tasks)
        queue = deque(islice(submitted, ahead))
        meanwhile()
        while queue:
            queue.extend(islice(submitted, 1))
            for place in range(1, len(queue)):
                if queue[0][1].done():
                    break
                task, future = queue[place]
                if future.cancel():  # No worker has it yet, and the caller would only wait.
                    queue[place] = task, Future()
                    queue[place][1].set_result(function(task))
            yield queue.popleft()[1].result()
    except BrokenProcessPool as error:
        raise SorterdError("a worker process was killed. Is there enough memory?") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(function: Callable[[Any], Any], parent: int) -> None:
    global _function
    _function = function
    die_with(parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _call(task: Any) -> Any:
    return _function(task)
