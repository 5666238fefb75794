"""Shares work among the machine's cores."""

import atexit
import contextlib
import gc
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Output = TypeVar("Output")

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def collect_garbage_seldom() -> None:
    """Suit the collector to a pass, which makes tuples by the thousand and hardly a cycle."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def cores() -> int:
    """Return how many cores this process may run on."""
    return len(os.sched_getaffinity(0))


@contextlib.contextmanager
def meanwhile(function: Callable[[], Output]) -> Iterator[Future[Output]]:
    """Run the function in another thread. The block's end waits for it, and raises its error."""
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(function)
        yield future
        future.result()


def worker_process() -> Executor | None:
    """Start a process for tasks that hold the GIL, or return None if no other core can run it.

    The process lives no longer than the thread that has started it.
    """
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if cores() == 1:
        return None
    # The working directory may be an inbox, and nothing there may be imported. There is no way to
    # give Python's -P to these processes but through the environment.
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        # A fork would inherit SQLite's connections, and the locks of other threads.
        spawn = multiprocessing.get_context("spawn")
        executor = ProcessPoolExecutor(1, spawn, _serve, (os.getpid(),))
        executor.submit(int)  # The first task starts the process.
    except (OSError, NotImplementedError):  # Some containers have no semaphores.
        return None
    finally:
        if before is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = before
    return executor


def _serve(parent: int) -> None:
    from sorterd.system.lifetime import serve_only

    serve_only(parent)
    collect_garbage_seldom()
