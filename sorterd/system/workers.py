"""Shares work among the machine's cores."""

import atexit
import contextlib
import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Output = TypeVar("Output")

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

_WORKERS_ENVIRONMENT = {
    # The working directory may be an inbox, and nothing there may be imported.
    "PYTHONSAFEPATH": "1",
    # If we are killed, multiprocessing's tracker removes our semaphores, and need not say so.
    "PYTHONWARNINGS": "ignore:resource_tracker",
}
"""There is no other way to give Python's options to the processes that multiprocessing starts."""
_changing_environment = threading.Lock()


def collect_garbage_seldom() -> None:
    """Suit the collector to a pass, which makes tuples by the thousand and hardly a cycle."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def cores() -> int:
    """Return how many cores this process may run on."""
    return len(os.sched_getaffinity(0))


@contextlib.contextmanager
def in_background(function: Callable[[], Output]) -> Iterator[Future[Output]]:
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
    # A fork would inherit SQLite's connections, and the locks of other threads.
    spawn = multiprocessing.get_context("spawn")
    try:
        with _starting_a_process():  # This starts the tracker, and then unblocks the signals.
            executor = ProcessPoolExecutor(1, spawn, _serve, (os.getpid(),))
        with _starting_a_process():  # The first task starts the worker.
            executor.submit(int)
    except (OSError, NotImplementedError):  # Some containers have no semaphores.
        return None
    return executor


@contextlib.contextmanager
def _starting_a_process() -> Iterator[None]:
    """Set what a new process inherits: its options, and a mask that shields it while it starts."""
    from sorterd.system.lifetime import STOP_SIGNALS

    with _changing_environment:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        before = {name: os.environ[name] for name in _WORKERS_ENVIRONMENT if name in os.environ}
        os.environ.update(_WORKERS_ENVIRONMENT)
        try:
            yield
        finally:
            for name in _WORKERS_ENVIRONMENT:
                del os.environ[name]
            os.environ.update(before)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _serve(parent: int) -> None:
    from sorterd.system.lifetime import serve_only

    serve_only(parent)
    collect_garbage_seldom()
