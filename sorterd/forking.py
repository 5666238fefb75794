"""Using the other cores for work in Python, by forking: the workers start with all that we have.

The standard library's pools feed their workers from threads, which take turns at the GIL with a
caller that has work of its own. Here a task or a result waits in memory, and nobody serves it.
"""

import contextlib
import os
import pickle
import signal
import socket
import threading
import traceback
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
    from multiprocessing import connection, get_context

    with contextlib.ExitStack() as stack:
        queued, done = (stack.enter_context(contextlib.closing(_Queue())) for _ in range(2))
        sentinels = []
        for _ in range(min(cores() - 1, _MOST_WORKERS)):
            arguments = function, queued, done, os.getpid()
            worker = get_context("fork").Process(target=_work, args=arguments, daemon=True)
            worker.start()
            stack.callback(worker.kill)
            sentinels.append(worker.sentinel)
        submitted = (queued.put(number, task) for number, task in enumerate(tasks))
        owed = deque(islice(submitted, ahead))
        meanwhile()
        results: dict[int, Done | Exception] = {}
        while owed:
            owed.extend(islice(submitted, 1))
            number = owed.popleft()
            while number not in results:
                if finished := done.get(wait=False):
                    results[finished[0]] = finished[1]
                elif task := queued.get(wait=False):
                    results[task[0]] = _attempt(function, task[1])
                elif done.outlet not in connection.wait([done.outlet, *sentinels]):
                    raise SorterdError("a worker process was killed. Is there enough memory?")
            result = results.pop(number)
            if isinstance(result, Exception):
                raise result
            yield result


class _Queue:
    """Each thing is pickled to a file in memory, so that `put` never waits for a reader."""

    def __init__(self) -> None:
        self._inlet, self.outlet = socket.socketpair(type=socket.SOCK_SEQPACKET)

    def put(self, number: int, thing: object) -> int:
        """Gives the number back."""
        with open(os.memfd_create("sorterd"), "w+b") as file:
            pickle.dump((number, thing), file, pickle.HIGHEST_PROTOCOL)
            file.seek(0)
            socket.send_fds(self._inlet, [b"."], [file.fileno()])
        return number

    def get(self, wait: bool) -> Any:
        """The oldest number and thing, or None."""
        try:
            # `socket.recv_fds` ignores its flags.
            flags = 0 if wait else socket.MSG_DONTWAIT
            _, [(_, _, descriptor)], _, _ = self.outlet.recvmsg(1, socket.CMSG_LEN(4), flags)
        except BlockingIOError:
            return None
        with open(memoryview(descriptor).cast("i")[0], "rb") as file:
            return pickle.load(file)

    def close(self) -> None:
        self._inlet.close()
        self.outlet.close()


def _work(function: Callable[[Any], Any], queued: _Queue, done: _Queue, parent: int) -> None:
    die_with(parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while True:
        number, task = queued.get(wait=True)
        done.put(number, _attempt(function, task))


def _attempt(function: Callable[[Task], Done], task: Task) -> Done | Exception:
    try:
        return function(task)
    except Exception as error:
        error.add_note(traceback.format_exc())  # Its own traceback is not pickled.
        return error
