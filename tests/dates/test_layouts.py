import pytest

from sorterd.dates.layouts import BY_DATE, Period, path_like, read_layouts


@pytest.mark.parametrize(
    ("paths", "category", "following"),
    [
        ("2023 Tax return|Taxes 2024|Taxes 2025", "Taxes", "Taxes 2026"),
        ("T/2024-25|T/2025-26", "T", "T/2026-27"),
        ("T/FY25|T/FY26", "T", "T/FY27"),
        ("T/Curso 24-25|T/Curso 25-26", "T/Curso", "T/Curso 26-27"),
        ("T/Apr 2024 - Mar 2025|T/Apr 2025 - Mar 2026", "T", "T/Apr 2026 - Mar 2027"),
        ("T/Year 3 (2024-25)|T/Year 4 (2025-26)", "T", "T/2026-27"),
        ("T/令和6年分|T/令和7年分", "T", "T/令和8年分"),
        ("T/R6|T/R7", "T", "T/R8"),
        ("T/2024 to 2025|T/2025 to 2026", "T", "T/2026 to 2027"),
        ("IR 2025 (base 2024)|IR 2026 (base 2025)", "IR (base)", "IR 2027 (base 2026)"),
        ("T/2025.2|T/2026.1|T/2026.2", "T", "T/2027.1"),
        ("T/FY2425|T/FY2526", "T", "T/FY2627"),
        ("1040 2024|1040 2025", "1040", "1040 2026"),
        ("P60 2024|P60 2025", "P60", "P60 2026"),
        ("Year to 31 Mar 2025|Year to 31 Mar 2026", "Year to", "Year to 31 Mar 2027"),
        ("T/6 Apr 2024-5 Apr 2025|T/6 Apr 2025-5 Apr 2026", "T", "T/6 Apr 2026-5 Apr 2027"),
        ("T/2026/II trimestre|T/2026/III trimestre", "T", "T/2026/IV trimestre"),
        ("T/Q3 2025|T/Q4 2025", "T", "T/Q1 2026"),
        ("T/1T2026|T/2T2026", "T", "T/3T2026"),
        ("T/2026/Jan-Mar|T/2026/Apr-Jun", "T", "T/2026/Jul-Sep"),
        ("T/2025-26/Q1 (Apr-Jun)|T/2025-26/Q2 (Jul-Sep)", "T", "T/2025-26/Q3 (Oct-Dec)"),
        ("2025/11 - November|2025/12 - December", BY_DATE, "2026/01 - January"),
        ("T/2026/06 juin|T/2026/07 juillet", "T", "T/2026/08 août"),
        ("T/2025-26/01 April|T/2025-26/02 May", "T", "T/2025-26/03 June"),
        ("Gas 09 2025|Gas 10 2025", "Gas", "Gas 11 2025"),
        ("T/2011-11|T/2011-12", "T", "T/2012-01"),
        ("2025/Car|2026/Car", "Car", "2027/Car"),
    ],
)
def test_periods_are_one_category_and_the_next_is_spelt_like_them(paths, category, following):
    layouts = read_layouts(paths.split("|"))
    assert {layout.category for layout in layouts.values()} == {category}
    last = layouts[paths.split("|")[-1]]
    period = Period.around(last.period.month_count + last.period.length, last.period.length)
    assert path_like(last, period, layouts.values()) == following


def test_days_below_a_year_are_events_and_not_months():
    layouts = read_layouts(["2025/05 June", "2025/09 July"])
    assert [layouts[path].category for path in sorted(layouts)] == ["05 June", "09 July"]


@pytest.mark.parametrize(
    "paths", ["C/2001|C/2024|C/2150", "H/2024 Italy|H/2025 Spain", "F/Flat 1|F/Flat 2", "Jan|Anna"]
)
def test_folders_that_are_not_periods_stay_apart(paths):
    assert all(each.category == path for path, each in read_layouts(paths.split("|")).items())


@pytest.mark.parametrize("old", ["Tax/Old/{}", "Old/Tax/{}", "Tax/{} (done)"])
def test_years_that_were_put_away_stay_in_the_category_that_continues_them(old):
    def categories(*years):
        paths = [*map(old.format, years), "Tax/2024", "Tax/2025"]
        return {layout.category for layout in read_layouts(paths).values()}

    assert categories(2022, 2023) == {"Tax"}
    assert len(categories(2023, 2024)) == len(categories(2019, 2020)) == 2


def test_a_topic_of_earlier_years_is_a_category_of_its_own():
    assert read_layouts(["Tax/2023/Gifts", "Tax/2024"])["Tax/2023/Gifts"].category == "Tax/Gifts"


def test_numbers_that_count_up_from_one_digit_are_no_years():
    paths = [f"Job {number}" for number in range(8, 28)]
    assert [layout.category for layout in read_layouts(paths).values()] == sorted(paths)


def test_a_number_between_a_word_and_the_year_is_no_month():
    layouts = read_layouts(f"Flat {flat} {year}" for flat in (1, 2, 12) for year in (2024, 2025))
    assert {layout.category for layout in layouts.values()} == {"Flat 1", "Flat 2", "Flat 12"}


def test_initials_alone_in_a_year_are_no_month():
    assert read_layouts(["2025/ENE"])["2025/ENE"].category == "ENE"
