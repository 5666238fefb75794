"""At every step of every kind of move: the process dies, the disk fails, or the user steps in."""

import contextlib
import errno
import itertools
import os

import apsw
import pytest

from sorterd.errors import SorterdError
from tests.safety.bench import LONG
from tests.safety.steps import LACKS, Steps, die, error, filesystem_lacking

WAYS = [(False, lack) for lack in LACKS] + [
    (True, lack) for lack in (LACKS if LONG else LACKS[::2])
]
REFUSALS = (errno.ENOSPC, errno.EROFS, errno.EACCES, errno.EDQUOT, errno.EIO, errno.ESTALE)
OWN = 9


@pytest.fixture(
    params=WAYS, ids=lambda way: f"{'across' if way[0] else 'within'}, lacking {way[1]}"
)
def bench(request, bench_with):
    across, lack = request.param
    with filesystem_lacking(lack):
        yield bench_with(across)


def every_step(bench, strike, **options):
    """Each in turn, until a move ends without reaching it. Each starts from the same folders."""
    own = set(bench.files())
    for number in itertools.count():
        steps = Steps(number, strike, **options)
        yield steps
        if not steps.struck:
            break
        for path in set(bench.files()) - own:
            path.unlink()
        bench.user_destroyed()
        with bench.sorter.journal.transaction():
            bench.sorter.journal.database.rows("DELETE FROM items WHERE id > ?", OWN)
    assert number > 5
    print(f"struck {number} steps")


def test_death_while_filing(bench):
    for steps in every_step(bench, die):
        bench.drop("bill.txt")
        with steps:
            bench.sort()
        assert not bench.expected - bench.on_disk()
        bench.close()
        bench.sort()
        bench.audit()
        assert bench.state_of(bench.archive / "Bills/bill.txt") == "guess"


def test_death_while_undoing(bench):
    for steps in every_step(bench, die):
        filed = bench.filed("bill.txt")
        with steps:
            bench.undo(filed)
        bench.close()
        bench.sort()
        bench.audit()
        path, state = (filed, "guess") if filed.exists() else (bench.inbox / "bill.txt", "kept")
        assert bench.state_of(path) == state


def test_death_and_then_the_folder_is_renamed(bench):
    old, new = bench.archive / "Bills", bench.archive / "Invoices"
    for steps in every_step(bench, die):
        data = bench.drop("bill.txt").read_bytes()
        with steps:
            bench.sort()
        bench.close()
        old.rename(new)
        bench.sort()
        bench.audit(may_be_doubled=[data, b""])
        assert bench.labels() == OWN
        assert not old.exists()
        new.rename(old)
        bench.sort()


def failing_with(number):
    def strike(step):
        raise apsw.IOError("disk I/O error") if step == "commit" else error(number)

    return strike


def sort_despite(bench, steps):
    with contextlib.suppress(SorterdError, apsw.IOError), steps:
        bench.sort()


@pytest.mark.parametrize("number", REFUSALS if LONG else REFUSALS[:1], ids=errno.errorcode.get)
def test_a_step_is_refused(bench, number):
    for steps in every_step(bench, failing_with(number)):
        bench.drop("bill.txt")
        with contextlib.suppress(OSError):  # Of the journal's lock, which the CLI reports.
            sort_despite(bench, steps)
        bench.sort()
        bench.audit()
        assert bench.state_of(bench.archive / "Bills/bill.txt") == "guess"


def test_a_share_makes_a_step_and_reports_an_error(bench):
    for steps in every_step(bench, failing_with(errno.EIO), after=True):
        data = bench.drop("bill.txt").read_bytes()
        with contextlib.suppress(OSError):
            sort_despite(bench, steps)
        bench.sort()
        bench.audit(may_be_doubled=[data, b""])
        assert bench.labels() == OWN


def test_the_file_is_replaced(bench):
    source, target = bench.inbox / "scan.txt", bench.archive / "Bills/scan.txt"
    unfilable = b"violin concert, which belongs in no folder"

    def replace(_step):
        if source.exists():
            bench.expected[source.read_bytes()] -= 1
        bench.write(bench.inbox / ".draft", unfilable).rename(source)

    for steps in every_step(bench, replace):
        data = bench.drop("scan.txt").read_bytes()
        with steps:
            bench.sort()
        bench.sort()
        bench.audit(may_be_doubled=[data])
        assert not steps.struck or source.read_bytes() == unfilable
        assert not target.exists() or target.read_bytes() == data
        assert bench.labels() == OWN


def test_a_writer_opens_the_file_and_writes_later(bench):
    source, writers = bench.inbox / "scan.txt", []

    def reopen(_step):
        if source.exists():
            writers.append(source.open("ab"))

    for steps in every_step(bench, reopen):
        data = bench.drop("scan.txt").read_bytes()
        with steps:
            bench.sort()
        if writers:
            with writers.pop() as writer:
                writer.write(b"page two")
            bench.expected.update({data: -1, data + b"page two": 1})
        bench.sort()
        bench.audit()
        assert bench.labels() == OWN


def test_the_new_name_is_taken(bench):
    target = bench.archive / "Bills/bill.txt"

    def take(_step):
        if not target.exists():
            bench.write(target, bench.text("Bills"))

    for steps in every_step(bench, take):
        bench.drop("bill.txt")
        with steps:
            bench.sort()
        bench.sort()
        bench.audit()
        assert not os.listdir(bench.inbox)


def test_the_user_takes_the_file_elsewhere(bench):
    source, elsewhere = bench.inbox / "bill.txt", bench.inbox / "later"
    elsewhere.mkdir()

    def take(_step):
        if source.exists():
            source.rename(elsewhere / "bill.txt")

    for steps in every_step(bench, take):
        bench.drop("bill.txt")
        with steps:
            bench.sort()
        bench.sort()
        assert bench.on_disk() == bench.expected
