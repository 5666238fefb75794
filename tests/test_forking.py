import contextlib
import itertools
import os
import signal
from pathlib import Path

import pytest

from sorterd import forking
from sorterd.errors import ModelError, SorterdError
from sorterd.forking import Workers, forked_map
from tests.home import children, until

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def ask(workers, task, forking_first=False):
    workers.fork(int(forking_first))
    return next(workers.map([task], 1))


@pytest.fixture(autouse=True, params=[2, 5])
def cores(request, monkeypatch):
    monkeypatch.setattr(forking, "cores", lambda: request.param)


@pytest.mark.parametrize("count", [0, 1, 4, 50])
def test_results_come_in_order_whatever_their_size(count):
    tasks = [bytes([number]) * (number % 3 * 2**20 + 1) for number in range(count)]
    assert list(forked_map(bytes.hex, tasks, 4)) == [task.hex() for task in tasks]


def test_workers_go_on_while_the_caller_is_busy(tmp_path):
    def work(number):
        (tmp_path / str(number)).touch()
        return os.getpid(), bytes(2**21)

    done = forked_map(work, range(8), 8, lambda: until(lambda: len(os.listdir(tmp_path)) == 8))
    assert os.getpid() not in {pid for pid, _ in done}


def test_an_error_comes_in_its_turn():
    done = forked_map(int, ["1", "2", "three", "4"], 4)
    assert [next(done), next(done)] == [1, 2]
    with pytest.raises(ValueError, match="three") as raised:
        next(done)
    assert "Traceback" in raised.value.__notes__[0]


def test_a_killed_worker_is_an_error_and_not_a_wait(tmp_path):
    def work(_):
        (tmp_path / "taken").touch()
        os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(SorterdError, match="was killed"):
        list(forked_map(work, [0], 1, lambda: until((tmp_path / "taken").exists)))


def test_a_map_that_is_left_has_taken_few_tasks_and_leaves_no_worker():
    tasks, before = itertools.count(), children()
    with contextlib.closing(forked_map(abs, tasks, 4)) as done:
        assert next(done) == 0
    assert next(tasks) == 5
    assert children() <= before


def test_any_of_our_errors_arrives_whole():
    def work(cause):
        raise ModelError(Path("model"), cause)

    with contextlib.closing(Workers(work)) as workers, pytest.raises(ModelError) as raised:
        ask(workers, "is damaged", forking_first=True)
    assert raised.value.cause == "the model model is damaged"
    assert str(raised.value).startswith("the model model is damaged. `sorterd train")


@pytest.fixture
def family(tmp_path):
    """A worker that has forked another, and their process ids."""

    def spread(_):
        workers.fork(1, lambda: (tmp_path / str(os.getpid())).touch())
        return os.getpid()

    with contextlib.closing(Workers(spread)) as workers:
        first = ask(workers, None, forking_first=True)
        yield workers, first, int(until(lambda: os.listdir(tmp_path))[0])


def test_closing_ends_the_workers_of_a_worker(family):
    workers, *pids = family
    workers.close()
    assert not any(Path(f"/proc/{pid}").exists() for pid in pids)


def test_the_death_of_a_workers_worker_is_noticed(family):
    workers, first, second = family
    os.kill(second, signal.SIGKILL)
    until(lambda: ") Z " in Path(f"/proc/{first}/stat").read_text())
    with pytest.raises(SorterdError, match="was killed"):
        ask(workers, None)
