"""Dated folders, spellings, exclusions, rules, links and `after_move`."""

import json
import os
import shutil
import sys
import unicodedata

import pytest

from tests.cli.in_process import run
from tests.home import text_about


def mail(sender, topic, extra=""):
    return f"From: {sender}\nTo: me@example.org\n{extra}Subject: hello\n\n{text_about(topic)}"


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (["Bills/2023", "Bills/2024"], "Bills/2025"),
        (["Bills/2025", "Bills/2026"], "Bills/2025"),
        (["2023/Bills", "2024/Bills"], "2025/Bills"),
        (["Bills/2024/01", "Bills/2024/11"], "Bills/2025/03"),
        (["Bills/2024-01", "Bills/2024-11"], "Bills/2025-03"),
        (["2024/01 Januar/Bills", "2024/10 Oktober/Bills"], "2025/03 März/Bills"),
    ],
)
def test_a_bill_goes_to_the_folder_of_its_own_date(home, start, folders, expected):
    shutil.rmtree(home.archive / "Bills")
    for folder in folders:
        home.fill(folder, "Bills", 2)
    home.drop("bill.txt", text=f"Date: 14 March 2025, due 2026-01-05. {text_about('Bills')}")
    result = start().sort()["bill.txt"]
    assert (result.category, result.destination) == (
        "Bills",
        str(home.archive / expected / "bill.txt"),
    )


def test_moving_a_guess_to_another_year_is_a_correction(home, start):
    shutil.rmtree(home.archive / "Bills")
    home.fill("Bills/2023", "Bills", 2)
    home.fill("Bills/2024", "Bills", 2)
    desk = start()
    home.drop("bill.txt", text=f"Date: 2 January 2024. {text_about('Bills')}")
    os.rename(desk.sort()["bill.txt"].destination, home.archive / "Bills/2023/bill.txt")
    desk.sort()
    assert desk.journal.counts.totals().corrected == 1


def test_spellings_of_one_name_are_one_category(home, start):
    for spelling in ("Gärten", "gärten", unicodedata.normalize("NFD", "Gärten")):
        home.fill(spelling, "Garden", 2)
    home.drop("seeds.txt", "Garden")
    result = start().sort()["seeds.txt"]
    assert (result.action, len(result.ranking)) == ("moved", 4)


def test_an_excluded_folder_is_not_learned_and_a_suggested_one_not_filed_into(home, start):
    home.drop("trip.txt", "Travel")
    home.drop("bill.txt", "Bills")
    results = start("exclude=Travel", "suggest_only=bil*").sort()
    assert {result.action for result in results.values()} == {"held"}
    assert "Travel" not in dict(results["trip.txt"].ranking)
    assert results["bill.txt"].category == "Bills"


def test_rules_go_before_the_model_in_their_order(home, start):
    rules = (
        '[{sender="boss@*", leave=true}, {sender="*@BANK.example", folder="Money/Bank"}, '
        '{list="*cooks*", folder="Recipes"}, {name="IMG_*", folder="Travel"}, '
        '{phrase="top secret", leave=true}]'
    )
    home.drop("boss.eml", text=mail("boss@bank.example", "Bills"))
    home.drop("bank.eml", text=mail("Teller <Teller@bank.example>", "Travel"))
    home.drop("list.eml", text=mail("a@example.org", "Bills", "List-Id: <cooks.example.org>\n"))
    home.drop("img_1.txt", "Bills")
    home.drop("secret.txt", text=text_about("Bills") + "TOP\n  Secret")
    results = start(f"rules={rules}").sort()
    assert {name: r.category if r.destination else None for name, r in results.items()} == {
        "boss.eml": None,
        "bank.eml": "Money/Bank",
        "list.eml": "Recipes",
        "img_1.txt": "Travel",
        "secret.txt": None,
    }


def test_a_rule_cannot_lead_out_of_the_archive(home, start):
    home.drop("bill.txt", "Bills")
    result = start('rules=[{name="*", folder="../outside"}]').sort()["bill.txt"]
    assert result.action == "held"
    assert not (home.root / "outside").exists()


@pytest.mark.parametrize("wanted", [False, True])
def test_further_categories_are_recorded_and_linked_only_on_request(home, start, wanted):
    desk = start("threshold=0.2", f"also_file={wanted}")
    home.drop("both.txt", text=text_about("Bills") + text_about("Travel"))
    result = desk.sort()["both.txt"]
    assert {result.category, *result.also} == {"Bills", "Travel"}
    link = home.archive / result.also[0] / "both.txt"
    assert link.is_symlink() == wanted
    os.rename(result.destination, home.inbox / "both.txt")
    desk.sort()
    assert not link.is_symlink()


def test_a_link_is_removed_though_no_more_are_wanted(home):
    words = ["init", str(home.archive), "--inbox", str(home.inbox), "--set=settle_seconds=0"]
    run(*words, "--set=threshold=0.2", "--set=also_file=true")
    home.drop("both.txt", text=text_about("Bills") + text_about("Travel"))
    run("sort")
    assert sum(path.is_symlink() for path in home.archive.rglob("*")) == 1
    run(*words, "--set=also_file=false")
    run("undo")
    assert not any(path.is_symlink() for path in home.archive.rglob("*"))


def test_links_follow_a_renamed_folder(home, start):
    desk = start("threshold=0.2", "also_file=true")
    home.drop("both.txt", text=text_about("Bills") + text_about("Travel"))
    result = desk.sort()["both.txt"]
    os.rename(home.archive / result.category, home.archive / "Renamed")
    desk.sort()
    assert (home.archive / result.also[0] / "both.txt").samefile(home.archive / "Renamed/both.txt")


def test_no_link_is_put_in_a_folder_that_is_only_suggested(home, start):
    desk = start(
        "threshold=0.01", "also_file=true", "suggest_only=Travel", "adapt_neighbours=false"
    )
    home.drop("both.txt", text=3 * text_about("Bills") + text_about("Travel"))
    result = desk.sort()["both.txt"]
    assert (result.action, result.also[0]) == ("moved", "Travel")
    assert not (home.archive / "Travel/both.txt").is_symlink()


def test_a_category_is_excluded_below_a_year_too(home, start):
    home.fill("2025/Old", "Music", 4)
    home.drop("concert.txt", "Music")
    assert "Old" not in dict(start("exclude=old").sort()["concert.txt"].ranking)


def test_a_rule_makes_its_folder_below_the_existing_spelling(home, start):
    home.drop("bill.txt", "Bills")
    result = start('rules=[{name="*", folder="bills/Gas"}]').sort()["bill.txt"]
    assert result.destination == str(home.archive / "Bills/Gas/bill.txt")


def test_after_move_gets_names_as_plain_arguments(home, start):
    note = home.root / "note"
    script = f"import json, sys; json.dump(sys.argv[1:], open({str(note)!r}, 'w'))"
    words = [sys.executable, "-c", script, "{destination}", "{category}"]
    name = "$(touch x); {category} 'a'.txt"
    home.drop(name, "Bills")
    start(f"after_move={json.dumps(words)}").sort()
    assert json.loads(note.read_text()) == [str(home.archive / "Bills" / name), "Bills"]


def test_an_after_move_that_hangs_is_stopped_and_the_move_stands(home, start, caplog):
    home.drop("bill.txt", "Bills")
    desk = start('after_move=["sleep", "600"]', "command_timeout_seconds=0.1")
    assert desk.sort()["bill.txt"].action == "moved"
    assert "after_move was stopped" in caplog.text
