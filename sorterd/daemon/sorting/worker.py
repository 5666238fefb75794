"""This thread sorts one profile, and outlives whatever goes wrong with it."""

import contextlib
import logging
import threading
import time
from collections.abc import Sequence
from functools import partial
from typing import Protocol

from sorterd.config.profile import Profile
from sorterd.console.terminal import count_of
from sorterd.daemon.notices import Alarms
from sorterd.daemon.sorting.backoff import Backoff
from sorterd.daemon.sorting.memory import Memory
from sorterd.daemon.sorting.passes import Passes
from sorterd.errors import ModelError, SorterdError, StoppedError
from sorterd.journal.pause import paused_since
from sorterd.reports.refresh import Refresher
from sorterd.sorter.results import Result
from sorterd.sorter.sorter import Sorter
from sorterd.stores.base import StoreError

log = logging.getLogger(__name__)

_BETWEEN_REBUILDS_SECONDS = 600
_IDLE_SECONDS = 3
_HELD_BACK_SECONDS = 1


class Supervisor(Protocol):
    """This is what a worker needs of the service. It calls these from its own thread."""

    def rebuild(self, profile: Profile) -> None:
        """Have a new model made."""

    def config_has_changed(self) -> bool:
        """Return whether the config file has a change that is yet to be dealt with."""

    def tell_of(self, sorter: Sorter, moved: Sequence[Result]) -> None:
        """Tell the user of a batch of moves."""


class _HeldBackError(Exception):
    """A pause or a change of the config has come in the middle of a pass."""


class Worker(threading.Thread):
    """Sorts one profile."""

    def __init__(self, profile: Profile, supervisor: Supervisor) -> None:
        super().__init__(name=f"sort {profile.name}", daemon=True)
        self.profile = profile
        self.alarms = Alarms(profile)
        self._supervisor = supervisor
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._backoff = Backoff(profile.settings.rescan_seconds)
        self._refresher = Refresher(profile)
        self._memory = Memory()
        self._next_rebuild = 0.0
        self._made_progress = True
        self._resting = False
        self._filed = 0

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Ask the thread to end after the batch in hand."""
        self._stopping.set()
        self.wake()

    def shows_life(self) -> bool:
        """Return whether the thread is at rest, or has got further since the last call."""
        progressed, self._made_progress = self._made_progress, False
        return self.is_alive() and (progressed or self._resting)

    def status(self) -> str:
        if paused_since(self.profile.state):
            return f"{self.profile.name}: paused"
        trouble = list(self.alarms.raised.values())
        if trouble:
            return f"{self.profile.name}: {trouble[0]}"
        return f"{self.profile.name}: watching, {count_of(self._filed, 'item')} filed since start"

    def run(self) -> None:
        self.profile.state.remove_drafts()
        while not self._stopping.is_set():
            try:
                self._serve()
            except StoppedError:
                return
            except Exception as error:
                self._complain(error)
                self._rest(self._stopping, self._backoff.next_in())

    def _serve(self) -> None:
        with (
            Sorter(self.profile, self._heartbeat) as sorter,
            contextlib.closing(sorter.store.watch(self.wake)) as watch,
        ):
            sorter.extraction.on_done = self.wake
            sorter.mover.before_moving = self._refuse_if_held_back
            passes = Passes(sorter, self.alarms, self._woken.is_set, partial(self._moved, sorter))
            self.wake()
            while True:
                self._rest_while_held_back()
                self._woken.clear()
                self._heartbeat()
                watch.check()
                seconds = self._pass(passes)
                if seconds > _IDLE_SECONDS and self._memory.has_grown():
                    if not self._rest(self._woken, _IDLE_SECONDS):
                        self._memory.give_back()
                    seconds -= _IDLE_SECONDS
                self._rest(self._woken, seconds)

    def _pass(self, passes: Passes) -> float:
        try:
            seconds = passes.run()
        except _HeldBackError:
            return 0
        except ModelError as error:
            if time.monotonic() >= self._next_rebuild:
                self._next_rebuild = time.monotonic() + _BETWEEN_REBUILDS_SECONDS
                log.warning("%s: %s; building it again", self.profile.name, error.cause)
                self._supervisor.rebuild(self.profile)
            return self.profile.settings.rescan_seconds
        except StoreError as error:
            # The store is kept, since it knows not to send a refused password again.
            self._complain(error)
            return self._backoff.next_in()
        self._next_rebuild = 0
        self._backoff.keep_only(())
        self.alarms.set("sorting", None)
        return seconds

    def _is_held_back(self) -> bool:
        return bool(paused_since(self.profile.state)) or self._supervisor.config_has_changed()

    def _rest_while_held_back(self) -> None:
        """Wait out a pause or a change of config. The log says why nothing is filed in a pause."""
        was_paused = False
        while self._is_held_back():
            if not was_paused and paused_since(self.profile.state):
                was_paused = True
                log.info("%s: paused until `sorterd resume`", self.profile.name)
            self._rest(self._stopping, _HELD_BACK_SECONDS)
            self._heartbeat()
        if was_paused:
            log.info("%s: resumed", self.profile.name)

    def _refuse_if_held_back(self) -> None:
        if self._is_held_back():
            raise _HeldBackError

    def _moved(self, sorter: Sorter, moved: Sequence[Result]) -> None:
        self._filed += len(moved)
        self._supervisor.tell_of(sorter, moved)

    def _complain(self, error: Exception) -> None:
        message = str(error)
        if not isinstance(error, SorterdError | OSError):
            message = (
                f"a fault in sorterd ({type(error).__name__}) has stopped a pass. See the log."
            )
            if message != self.alarms.raised.get("sorting"):
                log.error("%s: unexpected error", self.profile.name, exc_info=error)
        self.alarms.set("sorting", message)
        self._backoff.fail("sorting")

    def _rest(self, until: threading.Event, seconds: float) -> bool:
        self._refresher.now_and_then()
        self._resting = True
        ended_early = until.wait(seconds)
        self._made_progress, self._resting = True, False
        return ended_early

    def _heartbeat(self) -> None:
        self._made_progress = True
        if self._stopping.is_set():
            raise StoppedError
