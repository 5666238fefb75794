"""`sorterd restore` asks a person before it gives up a journal that is whole."""

import pytest

from tests.cli.terminal import on_a_terminal
from tests.home import sorterd


@pytest.fixture
def bill(home):
    """Return the inbox's path of a file that was filed after the last backup."""
    home.init("classifier=knn", "threshold=0.6")
    dropped = home.drop("bill.txt", "Bills")
    sorterd("sort")
    assert not dropped.exists()
    return dropped


@pytest.mark.parametrize(("answer", "is_kept"), [("", True), ("y", False)])
def test_a_sound_journal_is_kept_unless_the_user_insists(bill, answer, is_kept):
    shown = on_a_terminal([answer], "restore", status=int(is_kept))
    assert "sorterd undo" in shown
    sorterd("undo")
    assert bill.exists() == is_kept


def test_a_damaged_journal_is_replaced_without_a_question(home, bill):
    home.profile.state.journal.write_bytes(b"not a database" * 100)
    assert "Restored the journal" in on_a_terminal([], "restore")
