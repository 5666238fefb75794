"""Runs the decider in a worker process, while the pass reads and moves the rest of a backlog."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor

from sorterd.config.profile import Profile
from sorterd.conventions import Conventions
from sorterd.errors import SorterdError
from sorterd.journal import Journal
from sorterd.model.verdicts import Standing
from sorterd.sorter.destinations.placement import Destinations
from sorterd.sorter.plan.decider import Answers, Decider, Question
from sorterd.system.workers import in_background, worker_process

_decider: list[Decider] = []
"""In the worker process, this holds its one decider."""


class RemoteDecider:
    """Hands questions to the decider in a worker process."""

    def __init__(self, executor: Executor, profile: Profile) -> None:
        self._executor = executor
        self._profile = profile

    def ask(self, questions: Sequence[Question]) -> Callable[[], Answers]:
        """Return a function that waits for the answers to these questions."""
        return self._executor.submit(_answer, self._profile, questions).result

    def ending(self) -> contextlib.AbstractContextManager[object]:
        """Have the process end as soon as it has answered, while the block uses its answers."""
        return in_background(self._executor.shutdown)


@contextlib.contextmanager
def decider_in_worker(profile: Profile, journal: Journal) -> Iterator[RemoteDecider | None]:
    """Start a worker that loads the model by itself. Yield None if there is no core for one.

    The first answers raise `ModelError` if the model must be built again.
    """
    if (executor := worker_process()) is None:
        yield None
        return
    try:
        standing = executor.submit(_start, profile)
        yield RemoteDecider(executor, profile)
        journal.facts.set("standing", standing.result()._asdict())
    except BrokenExecutor:
        raise SorterdError("the process that ranks was killed. Is memory short?") from None
    finally:
        executor.shutdown(cancel_futures=True)


def _start(profile: Profile) -> Standing:
    """Make the decider. The pass records the standing, as a write here would outdate its scan."""
    from sorterd.sorter.plan.learner import Learner

    journal, settings = Journal(profile.state), profile.settings
    learner = Learner(profile, journal)
    learner.learn()
    conventions = Conventions(journal, settings.dated_folders)
    destinations = Destinations(journal.folders.all().values(), settings, conventions)
    _decider.append(Decider(settings, journal, learner, destinations))
    return learner.gate.standing()


def _answer(profile: Profile, questions: Sequence[Question]) -> Answers:
    if not _decider:
        _start(profile)  # It has failed before, and raises the same error for these questions.
    return _decider[0].answer(questions)
