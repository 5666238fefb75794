"""Which moves `undo` takes back, whatever the user has done since the last scan."""

import os
import time

import pytest

from sorterd.cli.commands.undo import parse_moment
from sorterd.config.file import config_path
from sorterd.errors import UsageError
from sorterd.journal import Journal
from tests.home import json_lines, sorterd


def test_undo_takes_back_the_last_moves_or_all_since_a_time(home):
    home.init("classifier=knn", "threshold=0.6")
    for name in "abc":
        home.drop(name, "Bills")
    sorterd("sort")
    sorterd("undo", "--last", "1")
    assert os.listdir(home.inbox) == ["c"]
    sorterd("undo", "--since", "1h")
    sorterd("sort")
    assert sorted(os.listdir(home.inbox)) == ["a", "b", "c"]
    own = next((home.archive / "Bills").iterdir())
    assert "sorterd did not file it" in sorterd("undo", own, status=1).stdout
    assert "where the file is now" in sorterd("undo", home.root / "nothing", status=1).stderr


def test_since_takes_times_as_people_type_them():
    midnight = parse_moment("today")
    assert parse_moment("9:30") == parse_moment(time.strftime("%Y-%m-%d 09:30")) > midnight
    assert parse_moment("2026-03-01T00:00Z") == 1772323200
    assert time.time() - parse_moment("2 hours ago") == pytest.approx(7200, abs=60)
    for text in ("soon", "5", "2026-13-01", ""):
        with pytest.raises(UsageError):
            parse_moment(text)


@pytest.fixture
def last(home):
    """The second of two filed bills."""
    home.init("classifier=knn", "threshold=0.6")
    for name in "ab":
        home.drop(name, "Bills")
    sorterd("sort")
    return home.archive / "Bills/b"


@pytest.mark.parametrize(
    ("change", "undone"),
    [
        pytest.param(lambda b: b.rename(b.parents[1] / "Travel/b"), "a", id="corrected"),
        pytest.param(lambda b: b.unlink(), "a", id="deleted"),
        pytest.param(lambda b: b.rename(b.with_name("new")), "new", id="renamed"),
        pytest.param(lambda b: b.write_text("edited"), "b", id="edited"),
        pytest.param(lambda b: b.parent.rename(b.parents[1] / "Paid"), "b", id="folder renamed"),
    ],
)
def test_a_change_to_the_last_move_is_noticed_first(home, last, change, undone):
    change(last)
    sorterd("undo")
    assert os.listdir(home.inbox) == [undone]


def test_the_last_move_counts_again_when_it_is_back_from_the_trash(home, last):
    trashed = last.rename(home.root / "trashed")
    sorterd("sort")
    trashed.rename(last)
    sorterd("undo")
    assert os.listdir(home.inbox) == ["b"]


def test_so_does_one_that_is_back_in_another_folder_than_the_move_before_it(home, last):
    home.drop("c", "Travel")
    sorterd("sort")
    trashed = (home.archive / "Travel/c").rename(home.root / "trashed")
    sorterd("sort")
    trashed.rename(home.archive / "Travel/c")
    sorterd("undo")
    assert os.listdir(home.inbox) == ["c"]


def test_a_change_in_another_folder_is_left_for_the_next_pass_to_learn(home, last):
    home.fill("Travel", "Travel", 1)
    with Journal(home.profile.state) as journal:
        before = journal.items.labels_by_category()["Travel"]
        sorterd("undo")
        sorterd("sort")
        assert journal.items.labels_by_category()["Travel"] == before + 1


def test_it_goes_to_the_inbox_that_the_config_now_names(home, last):
    config = config_path()
    config.write_text(config.read_text().replace(str(home.inbox), str(home.root / "scans")))
    (home.root / "scans").mkdir()
    sorterd("undo")
    assert (os.listdir(home.inbox), os.listdir(home.root / "scans")) == ([], ["b"])


def test_it_stays_even_if_edited_under_the_name_of_a_held_file_that_has_gone(home, last):
    held = home.drop("scan", "Music")
    last.rename(last.with_name("scan"))
    sorterd("sort")
    held.unlink()
    sorterd("undo")
    held.write_text(held.read_text() + " paid")
    (result,) = json_lines("sort")
    assert "you put it back" in result["reason"]


def test_corrections_beside_it_do_not_become_a_renamed_folder(home, last):
    (paid := home.archive / "Paid").mkdir()
    sorterd("sort")
    for each in set(last.parent.iterdir()) - {last}:
        each.rename(paid / each.name)
    sorterd("undo")
    sorterd("sort")
    with Journal(home.profile.state) as journal:
        assert journal.items.at("Paid", "a").state == "label"


def test_the_move_before_a_deleted_one_is_undone_though_it_was_edited_in_place(home, last):
    home.drop("c", "Travel")
    sorterd("sort")
    sorterd("sort")  # A folder that changed during the last pass is listed in any case.
    last.write_text("edited")
    (home.archive / "Travel/c").unlink()
    sorterd("undo")
    assert os.listdir(home.inbox) == ["b"]


@pytest.mark.parametrize(
    ("change", "undone"),
    [
        pytest.param(lambda b: None, "b", id="untouched"),
        pytest.param(lambda b: b.rename(b.parents[1] / "Travel/b"), "a", id="corrected"),
        pytest.param(lambda b: b.unlink(), "a", id="deleted"),
    ],
)
def test_a_change_is_noticed_in_a_folder_that_is_now_left_out(home, last, change, undone):
    (last.parent / "CACHEDIR.TAG").write_text("Signature: 8a477f597d28d172789f06886806bc55")
    sorterd("sort")
    change(last)
    sorterd("undo")
    assert os.listdir(home.inbox) == [undone]
