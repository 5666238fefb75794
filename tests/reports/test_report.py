import pytest

from sorterd.config.profile import ProfileSettings
from sorterd.journal.decisions import Tally
from sorterd.reports.markup import percent
from sorterd.reports.report import budget_held, summary
from sorterd.sorter import requests
from tests.home import Home


def test_it_counts_what_has_happened_since_the_last_report(home, start, report_on):
    desk = start()
    for name in "abc":
        home.drop(name, "Bills")
    home.drop("stranger", "Music")
    desk.sort()
    (home.archive / "Bills/a").rename(home.archive / "Travel/a")
    first = report_on(desk)
    assert "filed 3 items and held 1, and you have corrected 1 move." in first["summary"]
    assert first["summary"] in first["path"].read_text()

    home.drop("d", "Recipes")
    desk.sort()
    second = report_on(desk)
    assert second["since"] == first["at"]
    assert (second["period"]["filed"], second["period"]["corrected"]) == (1, 0)
    assert (second["counts"]["filed"], second["counts"]["corrected"]) == (4, 1)


def test_moves_that_were_left_standing_are_not_counted_as_measured(home, start, report_on):
    desk = start()
    before = report_on(desk)["measured"]
    for name in "abc":
        home.drop(name, "Bills")
    desk.sort()
    requests.confirm(desk.sorter, [desk.sorter.item_at(str(home.archive / "Bills/a"))])
    report = report_on(desk)
    bills = next(row for row in report["folders"] if row["category"] == "Bills")
    assert (bills["filed"], bills["confirmed"], bills["not_corrected_so_far"]) == (3, 1, 2)
    assert bills["tried"] == 4
    assert report["measured"]["arrivals"] == before["arrivals"] == 12
    assert (before["newer"], report["measured"]["newer"]) == (0, 1)


@pytest.mark.parametrize(
    ("filed", "corrected", "held", "words"),
    [
        (0, 0, None, "was not put to the test"),
        (10, 0, True, "2% held, as far as you have checked"),
        (100, 2, True, "2% of the moves, so the misfile budget of 2% held"),
        (100, 3, False, "3% of the moves, so the misfile budget of 2% did not hold."),
        (3, 1, False, "did not hold, though so few moves prove little"),
    ],
)
def test_the_opening_says_whether_the_budget_held(filed, corrected, held, words):
    settings, period = ProfileSettings(archive="/a", inboxes=("/i",)), Tally(filed, corrected, 0, 0)
    assert budget_held(settings, period) is held
    assert words in summary(settings, period, None, {"held": 0})


def test_a_share_is_never_rounded_to_all_or_nothing():
    shares = [None, 0, 0.0001, 0.02, 0.025, 0.5, 0.9999, 1]
    assert list(map(percent, shares)) == ["–", "0%", "0.1%", "2%", "2.5%", "50%", "99.9%", "100%"]


def test_the_curves_pairs_and_overlaps_agree_with_the_figures(home, start, report_on):
    home.fill("Invoices", "Bills", 12)
    home.fill("Bills", "Bills", 8)
    report = report_on(start(base=()))
    measured = report["measured"]
    assert 0 < measured["first_choice"] < 1
    share, rate = measured["misfile_rate_by_share"][-1]
    assert (share, rate) == (1, pytest.approx(1 - measured["first_choice"], abs=1e-3))
    if measured["moved"]:
        cut = [measured["moved_share"], measured["misfile_rate"]]
        assert cut in measured["misfile_rate_by_share"]
    assert [measured["break_even"]] * 2 in measured["precision_by_recall"]
    pairs = {(pair["category"], pair["taken_for"]) for pair in report["confused"]}
    assert pairs == {("Bills", "Invoices"), ("Invoices", "Bills")}
    assert [p["categories"] for p in report["advice"]["overlapping"]] == [["Bills", "Invoices"]]


def test_the_map_puts_each_document_beside_one_of_its_folder(home, start, report_on):
    points = report_on(start())["map"]["points"]
    assert len(points) == 12
    for point in points:
        others = [each for each in points if each is not point]
        nearest = min(others, key=lambda p: (p[0] - point[0]) ** 2 + (p[1] - point[1]) ** 2)
        assert nearest[2] == point[2]


@pytest.mark.parametrize("topics", [(), ("Bills",)])
def test_an_archive_with_nothing_to_tell_apart_gets_a_report(
    tmp_path, home, start, report_on, topics
):
    small = Home(tmp_path / "small", topics, each=1)
    home.archive, home.inbox = small.archive, small.inbox
    for number, text in enumerate(["", "the", "12", "of the"]):
        small.drop(f"{number}", text=f"{text}\n")
    report = report_on(start(base=()))
    assert (report["measured"], report["map"]) == (None, None)
    assert "Nothing can be measured yet" in report["path"].read_text()
