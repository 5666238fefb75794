"""Dates, periods and names from the inbox to the archive, as a user meets them."""

import datetime
import json
import os
import shutil

import pytest

from tests.cli.in_process import json_of, output_of
from tests.home import text_about

YEAR = datetime.date.today().year - 1


def bill(day, number=0):
    return f"Brightside Energy\nBill date: {day:%d %B %Y}\n{text_about('Bills', f'{day}{number}')}"


def keep(home, path, day):
    file = home.archive / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(bill(day))
    os.utime(file, (datetime.datetime(day.year, day.month, day.day).timestamp(),) * 2)


@pytest.fixture
def named(home):
    """Return a home whose bills the owner has named, in a folder for each year."""
    for file in (home.archive / "Bills").iterdir():
        file.unlink()
    for year in (YEAR - 2, YEAR - 1):
        for month in (1, 3, 5, 7, 9, 12):
            day = datetime.date(year, month, 14)
            keep(home, f"Bills/Energy {year}/{day:%y%m%d} Power.txt", day)
    (home.archive / "Bills").rename(home.archive / "Home")
    return home


def sort(*words):
    lines = output_of("sort", "--json", *words).splitlines()
    return {os.path.basename(row["path"]): row for row in map(json.loads, lines)}


def arrive(home, month, name="scan0015.txt"):
    """Return where a bill of that month is filed."""
    home.drop(name, text=bill(datetime.date(YEAR, month, 20)))
    return home.archive / sort()[name]["destination"]


def test_a_scan_gets_its_period_and_name_in_one_move_that_is_explained_and_undone(named):
    output_of(*named.init_words("threshold=0.1"))
    scan = named.drop("scan0015.txt", text=bill(datetime.date(YEAR, 3, 20)))
    filed = named.archive / f"Home/Energy {YEAR}/{YEAR % 100}0320 Power.txt"
    assert output_of("text", scan).startswith(f"Date: {YEAR}-03-20\n\nBrightside")
    assert f"To be renamed from “scan0015.txt” to “{filed.name}”" in output_of("why", scan)
    assert sort("--dry-run")[scan.name]["destination"] == str(filed)
    assert sort()[scan.name]["date"] == f"{YEAR}-03-20"
    said = output_of("why", filed)
    assert f"Dated {YEAR}-03-20: it stands where the date does" in said
    assert f"Renamed from “scan0015.txt” to “{filed.name}”: it is named as you named 12" in said
    output_of("undo", filed)
    assert scan.exists()
    assert json_of("why", scan)["new_name"] is None


@pytest.mark.parametrize(
    ("name", "keys"), [("scan0015.txt", ["rename=false"]), ("Ask about this one.txt", [])]
)
def test_a_name_stays_if_a_person_typed_it_or_renaming_is_off(named, name, keys):
    output_of(*named.init_words("threshold=0.1", *keys))
    assert arrive(named, 3, name).name == name


@pytest.mark.parametrize(("folders", "is_renamed"), [("AA", False), ("AAA", True), ("AB", True)])
def test_a_name_that_stands_in_several_categories_or_on_several_files_says_nothing(
    named, folders, is_renamed
):
    for number, folder in enumerate(folders):
        (named.archive / folder).mkdir(exist_ok=True)
        (named.archive / f"{folder}/melléklet{' (1)' * number}.txt").write_text(f"note {number}")
    output_of(*named.init_words("threshold=0.1"))
    assert arrive(named, 3, "Melléklet.txt").name.endswith("Power.txt") == is_renamed


def test_a_senders_name_that_looks_typed_is_replaced_once_the_user_has_done_so_twice(named):
    output_of(*named.init_words("threshold=0.1"))
    given = []
    for month in (1, 2, 3):
        filed = arrive(named, month, f"Villany számla {YEAR}-{month:02}.txt")
        given.append(filed.name.endswith("Power.txt"))
        filed.rename(filed.with_name(f"{YEAR % 100}{month:02}20 Power.txt"))
    assert given == [False, False, True]


def test_a_later_renaming_stops_the_old_habit_and_three_make_a_new_one(named):
    output_of(*named.init_words("threshold=0.1"))
    given = []
    for month in (1, 2, 3, 4):
        filed = arrive(named, month)
        given.append(filed.name)
        filed.rename(filed.with_name(f"Brightside {YEAR}-{month:02}.txt"))
    old, kept, new = f"{YEAR % 100}0120 Power.txt", "scan0015.txt", f"Brightside {YEAR}-04.txt"
    assert given == [old, kept, kept, new]


def test_its_own_names_do_not_outvote_the_users(named):
    output_of(*named.init_words("threshold=0.1"))
    first, *_ = [arrive(named, month) for month in (1, 2, 3, 4)]
    first.rename(first.with_name("Brightside, January.txt"))
    assert arrive(named, 5).name == "scan0015.txt"


def test_a_period_in_doubt_is_held_with_its_choices(named):
    output_of(*named.init_words("threshold=0.1"))
    held = named.drop("scan0015.txt", text=f"Brightside Energy\n{text_about('Bills')}")
    choices = [f"Home/Energy {YEAR - 1}", f"Home/Energy {YEAR - 2}"]
    row = sort()[held.name]
    assert (row["action"], row["date"], row["periods"]) == ("held", None, choices)
    assert f"The choices: {', '.join(choices)}.\nNo date: it states no" in output_of("why", held)


def test_a_move_to_another_period_is_a_correction_and_teaches(named):
    output_of(*named.init_words("threshold=0.1"))
    filed = arrive(named, 1)
    moved = filed.rename(named.archive / f"Home/Energy {YEAR - 1}" / filed.name)
    assert json_of("why", moved)["outcome"] == "corrected"
    assert "You moved it to another period of Home" in output_of("why", moved)
    named.drop("next.txt", text=bill(datetime.date(YEAR, 1, 21)))
    assert f"Home/Energy {YEAR - 1}" in sort()["next.txt"]["periods"]


def test_a_bill_goes_by_the_span_that_it_covers_and_keeps_its_own_date(home):
    def covering(month, issued):
        span = f"Supply period 01/{month:02}/{YEAR} - 28/{month:02}/{YEAR}"
        return f"{span}\n{bill(datetime.date(YEAR, issued, 9))}"

    for month in range(1, 7):
        folder = home.archive / f"Power/{YEAR}-{month:02}"
        folder.mkdir(parents=True)
        (folder / "scan.txt").write_text(covering(month, month + 1))
    shutil.rmtree(home.archive / "Bills")
    output_of(*home.init_words("threshold=0.1"))
    home.drop("scan.txt", text=covering(7, 9))
    row = sort()["scan.txt"]
    assert row["date"] == f"{YEAR}-09-09"
    assert row["destination"] == str(home.archive / f"Power/{YEAR}-07/scan.txt")


def test_a_new_school_year_is_held_if_each_has_words_of_its_own(named):
    for grade, year in enumerate((YEAR - 2, YEAR - 1), 3):
        folder = named.archive / f"Home/Energy {year}"
        folder.rename(folder.with_name(f"Year {grade} ({year}-{year % 100 + 1})"))
    output_of(*named.init_words("threshold=0.1"))
    named.drop("scan1.txt", text=bill(datetime.date(YEAR, 6, 20)))
    row = sort()["scan1.txt"]
    assert (row["action"], row["periods"][0]) == ("held", f"Home/{YEAR}-{YEAR % 100 + 1}")


def test_a_rare_series_keeps_its_habit_in_a_busy_folder(named):
    for number in range(45):
        (named.archive / f"Home/Energy {YEAR - 1}/{number} memo.txt").write_text(
            text_about("Garden", number)
        )
    for folder in list((named.archive / "Home").iterdir()):
        for file in list(folder.iterdir()):
            file.rename(named.archive / "Home" / file.name)
        folder.rmdir()
    output_of(*named.init_words("threshold=0.1"))
    assert arrive(named, 3).name == f"{YEAR % 100}0320 Power.txt"


def test_a_rule_fills_in_its_folder_and_name_or_holds_a_paper_without_a_date(named, private_home):
    output_of(*named.init_words())
    with (private_home / "config/sorterd/config.toml").open("a") as config:
        config.write(
            '[[profiles.archive.rules]]\nphrase = "brightside"\n'
            'folder = "Power/{year}/Q{quarter}"\nrename = "{date:%d.%m} {name}"\n'
        )
    assert arrive(named, 5) == named.archive / f"Power/{YEAR}/Q2/20.05 scan0015.txt"
    named.drop("undated.txt", text="Brightside")
    assert sort()["undated.txt"]["action"] == "held"


def test_the_backtest_counts_the_names_that_it_would_have_given(named):
    last = named.archive / f"Home/Energy {YEAR - 1}/{YEAR % 100 - 1}1214 Power.txt"
    last.rename(last.with_name("Final demand.txt"))
    output_of(*named.init_words())
    assert json_of("backtest")["names"] == {"right": 5, "wrong": 1, "kept": 0}
    assert "Of 6 names that you gave, it would have got 5 right and 1" in output_of("backtest")


@pytest.mark.parametrize("spelling", ["Flat {short}", "{year} Honda", "{year}"])
def test_folders_named_like_years_stay_apart_if_their_papers_are_from_one_time(home, spelling):
    names = [spelling.format(year=year, short=year % 100) for year in (YEAR - 1, YEAR)]
    for number, name in enumerate(names):
        for month in range(1, 7):
            keep(home, f"Own/{name}/{month}.txt", datetime.date(YEAR, month, 14 + number))
            day = datetime.date(YEAR - 1 + number, month, 20)
            keep(home, f"Dated/{name}/{month}.txt", day)
    shown = output_of(*home.init_words())
    assert all(f"  Own/{name} " in shown for name in names)
    assert shown.count("by period") == 1
    assert f"{names[0]} to " in shown


def keep_monthly(home, folder_of, months=range(1, 13), years=(YEAR - 2, YEAR - 1)):
    """Replace the bills with one for each of these months, in the folder that its day gives."""
    shutil.rmtree(home.archive / "Bills", ignore_errors=True)
    for day in (datetime.date(year, month, 18) for year in years for month in months):
        keep(home, f"{folder_of(day)}/scan{day:%j%y}.txt", day)


def staggered(day, named_by):
    """Return the quarter of a year that starts in February, with its first or last year."""
    start = 12 * day.year + day.month - 1 - (day.month - 2) % 3
    first, last = (datetime.date(count // 12, count % 12 + 1, 1) for count in (start, start + 2))
    return named_by.format(first=first, last=last)


@pytest.mark.parametrize(
    "folder_of",
    [
        lambda day: f"{'Spring' if day.month < 5 else 'Autumn'} term {day.year}",
        lambda day: f"{day.year}/{1 + (day.month > 4) + (day.month > 8)}º bimestre",
        lambda day: (
            f"{day.year - (day.month < 9)}-{day.year % 100 + (day.month > 8)}/"
            f"Term {1 if day.month > 8 else 2}"
        ),
        lambda day: staggered(day, "{first:%b}-{last:%b %Y}"),
        lambda day: staggered(day, "{first:%Y %B}-{last:%B}"),
        lambda day: staggered(day, "{first:%b %Y} to {last:%b %Y}"),
        lambda day: staggered(day, "{last:%b %Y} quarter"),
        lambda day: staggered(day, "{first:%Y-%m}"),
        lambda day: f"YE Mar {(day.year + (day.month > 3)) % 100}",
        lambda day: f"{day:%y%m}",
        lambda day: f"{day:%Y/%y%m}",
        lambda day: f"{day:%G-W%V}",
        lambda day: f"{day:%G}/KW {day.isocalendar().week}",
    ],
)
def test_periods_that_only_papers_can_show_are_found_and_a_new_one_is_spelt_alike(home, folder_of):
    keep_monthly(home, lambda day: f"Home/{folder_of(day)}")
    assert output_of(*home.init_words("threshold=0.1")).count("by period") == 1
    for month in (1, 3, 12):
        wanted = home.archive / "Home" / folder_of(datetime.date(YEAR, month, 20))
        assert arrive(home, month, f"{month}.txt").parent == wanted


@pytest.mark.parametrize("spelling", ["Year {}", "{}º ano", "小学{}年"])
def test_counted_years_are_periods_and_a_new_one_needs_a_paper_that_names_it(home, spelling):
    keep_monthly(home, lambda day: f"Home/{spelling.format(day.year - YEAR + 5 + (day.month > 8))}")
    assert output_of(*home.init_words("threshold=0.1")).count("by period") == 1
    assert arrive(home, 3).parent.name == spelling.format(5)
    assert json_of("why", next(home.archive.glob("Home/*/*")))["category"] in ("Home", "Home/小学")
    following, text = spelling.format(6), bill(datetime.date(YEAR, 10, 20))
    home.drop("silent.txt", text=text)
    home.drop("naming.txt", text=f"{text}{following}")
    assert sort()["silent.txt"]["periods"][0] == f"Home/{following}"
    assert (home.archive / "Home" / following / "naming.txt").exists()


@pytest.mark.parametrize("spelling", ["{short}0{number}", "{year} W{number}"])
def test_numbered_jobs_are_no_months_or_weeks(home, spelling):
    def job(day):
        return spelling.format(year=day.year, short=day.year % 100, number=(day.month + 2) // 3)

    keep_monthly(home, lambda day: f"Home/{job(day)}")
    output_of(*home.init_words())
    assert len({json_of("why", path)["category"] for path in home.archive.glob("Home/*/*")}) >= 4


@pytest.mark.parametrize("spelling", ["{} (filed)", "{}-{} filed"])
def test_a_remark_on_one_past_year_makes_no_category(home, spelling):
    def folder(year):
        name = spelling.format(year, year % 100 + 1)
        return name if year == YEAR - 2 else name.partition(" ")[0]

    keep_monthly(home, lambda day: f"Home/{folder(day.year)}")
    output_of(*home.init_words())
    assert {json_of("why", path)["category"] for path in home.archive.glob("Home/*/*")} == {"Home"}


@pytest.mark.parametrize("names", [("12.31 Power {}", "12.32 Power {}"), ("{}", "{} (current)")])
def test_a_new_year_is_held_if_the_last_has_a_number_or_a_remark_of_its_own(home, names):
    keep_monthly(home, lambda day: f"Home/{names[day.year == YEAR - 1].format(day.year)}")
    output_of(*home.init_words("threshold=0.1"))
    home.drop("new.txt", text=bill(datetime.date(YEAR, 3, 20)))
    assert sort()["new.txt"]["action"] == "held"


@pytest.mark.parametrize("names", [("Class 2", "Class 4"), ("{} Summer house", "{} Winter house")])
def test_folders_named_like_steps_stay_apart_if_their_papers_do_not_take_turns(home, names):
    keep_monthly(home, lambda day: f"Home/{names[day.month % 2].format(day.year)}")
    output_of(*home.init_words())
    assert len({json_of("why", path)["category"] for path in home.archive.glob("Home/*/*")}) == 2


@pytest.mark.parametrize(("other", "is_sure"), [("Tax/FY{}", True), ("Club/Season {}", False)])
def test_a_young_category_borrows_the_start_of_its_year_from_one_like_it(home, other, is_sure):
    def split_year(day):
        return f"{day.year - (day.month < 4)}-{day.year % 100 + (day.month > 3)}"

    keep_monthly(home, lambda day: f"Home/FY{split_year(day)}", range(8, 13), [YEAR - 1])
    for day in (datetime.date(YEAR - 1, month, 9) for month in range(1, 13)):
        folder = home.archive / other.format(split_year(day))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{day.month}.txt").write_text(f"Date: {day}\n{text_about('Music', day.month)}")
    output_of(*home.init_words("threshold=0.1"))
    home.drop("may.txt", text=bill(datetime.date(YEAR, 5, 20)))
    row = sort()["may.txt"]
    assert row["action"] == ("moved" if is_sure else "held"), row
    assert (home.archive / f"Home/FY{YEAR}-{YEAR % 100 + 1}/may.txt").exists() == is_sure
