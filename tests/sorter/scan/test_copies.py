"""Copies that sync tools, backups and editors make are never the user's own filing."""

import shutil

import pytest

from sorterd.sorter import requests

GUESSES = [f"bill {number}.txt" for number in range(4)]
AS_FILED = {"label": 12, "guess": 4}


@pytest.fixture
def desk(with_guesses):
    return with_guesses(GUESSES)


def judged(desk):
    decisions = desk.journal.decisions.get(range(100)).values()
    return [decision.right for decision in decisions if decision.right is not None]


@pytest.mark.parametrize("files_a_pass", [1, 3, 100])
@pytest.mark.parametrize("guesses_first", [False, True])
def test_a_folder_renamed_by_copy_and_delete_keeps_its_guesses(
    home, desk, files_a_pass, guesses_first
):
    old, new = home.archive / "Bills", home.archive / "Invoices"
    files = sorted(old.iterdir(), reverse=guesses_first)
    new.mkdir()
    for act in (lambda file: shutil.copy2(file, new), lambda file: file.unlink()):
        for number, file in enumerate(files, 1):
            act(file)
            if number % files_a_pass == 0:
                desk.sort()
        desk.sort()
    old.rmdir()
    desk.sort()
    assert desk.journal.items.counts() == AS_FILED
    assert not judged(desk)
    (undone,) = requests.undo(desk.sorter, [desk.sorter.item_at(str(new / GUESSES[0]))])
    assert undone.destination == str(home.inbox / GUESSES[0])


def test_a_folder_of_one_guess_that_is_renamed_by_copy_and_delete_keeps_it(home, with_guesses):
    desk, old = with_guesses(GUESSES[:1]), home.archive / "Bills"
    for label in set(old.iterdir()) - {old / GUESSES[0]}:
        label.unlink()
    desk.sort()
    new = shutil.copytree(old, home.archive / "Invoices")
    assert desk.state_of(new / GUESSES[0]) == "guess"
    shutil.rmtree(old)
    assert desk.state_of(new / GUESSES[0]) == "guess"
    assert not judged(desk)


def test_guesses_copied_to_a_new_folder_and_deleted_are_corrections(home, desk):
    (new := home.archive / "Gas").mkdir()
    for name in GUESSES[:3]:
        shutil.copy2(home.archive / "Bills" / name, new)
    desk.sort()
    for name in GUESSES[:3]:
        (home.archive / "Bills" / name).unlink()
    desk.sort()
    assert judged(desk) == [False] * 3
    assert desk.journal.items.labels_by_category()["Gas"] == 3


@pytest.mark.parametrize("then", ["kept", "deleted", "deleted by the restore"])
def test_a_restored_backup_brings_guesses_back_as_guesses(home, desk, then):
    backup = shutil.copytree(home.archive, home.root / "backup")
    corrected, undone = (home.archive / "Bills" / name for name in GUESSES[:2])
    moved = [corrected.rename(home.archive / "Travel/x.txt"), undone.rename(home.inbox / "y.txt")]
    desk.sort()
    if then == "deleted":
        for path in moved:
            path.unlink()
        desk.sort()
    shutil.copytree(backup, home.archive, dirs_exist_ok=True)
    if then == "deleted by the restore":
        moved[0].unlink()
    assert [desk.state_of(corrected), desk.state_of(undone)] == ["guess", "guess"]


def test_a_restored_guess_is_a_label_where_the_user_has_since_filed_it(home, desk):
    backup = shutil.copytree(home.archive, home.root / "backup")
    guess = home.archive / "Bills" / GUESSES[0]
    undone = guess.rename(home.inbox / "y.txt")
    desk.sort()
    assert desk.state_of(undone.rename(guess.with_name("mine.txt"))) == "label"
    shutil.copytree(backup, home.archive, dirs_exist_ok=True)
    assert desk.state_of(guess) == "label"


def test_a_corrected_guess_that_the_user_moves_back_is_a_label(home, desk):
    guess = home.archive / "Bills" / GUESSES[0]
    away = guess.rename(home.archive / "Travel/x.txt")
    desk.sort()
    assert desk.state_of(away.rename(guess)) == "label"
    assert desk.state_of(shutil.copy(guess, guess.with_name("again.txt"))) == "label"


@pytest.mark.parametrize(
    ("name", "edited", "state"),
    [
        ("any name.txt", False, "guess"),
        ("bill 0.txt.bak", True, "guess"),
        ("bill 0.sync-conflict-20260101-101010-ABCDEFG.txt", True, "guess"),
        ("bill 0 (Konflikt 2026-01-01).txt", True, "guess"),
        ("bill 0 (競合コピー 2026-01-01).txt", True, "guess"),
        ("bill 0 (1).txt", True, "guess"),
        ("bill 0 2.txt", True, "guess"),
        ("bill 0-DESKTOP-4F2K.txt", True, "guess"),
        ("bill 0.bak", True, "guess"),
        ("bill 0 (2026).txt", True, "label"),
        ("bill 01.txt", True, "label"),
        ("bill 0 reminder.txt", True, "label"),
    ],
)
def test_a_version_beside_a_guess_is_a_guess(home, desk, name, edited, state):
    text = (home.archive / "Bills" / GUESSES[0]).read_text()
    (copy := home.archive / "Bills" / name).write_text(text + "paid\n" * edited)
    assert desk.state_of(copy) == state


def test_a_guess_is_still_one_after_its_row_has_been_pruned(home, desk):
    away = (home.archive / "Bills").rename(home.root / "away")
    desk.sort()
    desk.journal.items.remove_gone(before=float("inf"))
    away.rename(home.archive / "Bills")
    desk.sort()
    assert desk.journal.items.counts() == AS_FILED


def test_a_restored_twin_that_gets_the_inode_of_a_corrected_guess_confirms_nothing(home, desk):
    guess = home.archive / "Bills" / GUESSES[0]
    corrected = guess.rename(home.archive / "Travel/x.txt")
    desk.sort()
    # The same inode number, size and time with another generation, as after `rsync --delete`.
    item = desk.sorter.item_at(str(corrected))
    desk.journal.items.update([(item, item._replace(identity="another generation"))])
    assert desk.state_of(corrected.rename(guess)) == "guess"
    assert judged(desk) == [False]


def test_a_copied_folder_keeps_a_guess_that_once_had_a_copy_of_its_own(home, desk):
    twin = shutil.copy2(home.archive / "Bills" / GUESSES[0], home.archive / "Bills/copy.txt")
    desk.sort()
    twin.unlink()
    desk.sort()
    shutil.copytree(home.archive / "Bills", home.archive / "Invoices")
    assert desk.state_of(home.archive / "Invoices" / GUESSES[0]) == "guess"
