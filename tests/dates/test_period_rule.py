from datetime import date

import pytest

from sorterd.dates.layouts import Period
from sorterd.dates.own_date import OwnDate
from sorterd.dates.period_rule import COUNTED, PeriodExample, PeriodRule, Statement, find_statements


def chosen(examples, day, text="", fiscal=False, split=False):
    rule = PeriodRule(examples[::-1], 12, fiscal, split)
    choice = rule.choose(OwnDate(day, ""), find_statements(text, []))
    return {period.year for period in choice.periods}, choice.sure


def monthly(start, days=(5, 20), months=range(1, 13)):
    """Return papers that are kept in years which start on this month and day."""
    dates = [date(year, month, day) for year in (2024, 2025) for month in months for day in days]
    return [PeriodExample(Period(d.year - ((d.month, d.day) < start)), d, []) for d in dates]


@pytest.mark.parametrize(
    ("start", "day", "year"),
    [
        ((1, 1), date(2026, 1, 2), 2026),
        ((4, 6), date(2026, 4, 5), 2025),
        ((4, 6), date(2026, 4, 6), 2026),
        ((9, 1), date(2026, 8, 31), 2025),
        ((9, 1), date(2026, 9, 1), 2026),
    ],
)
def test_the_start_of_a_year_is_learned_from_the_papers(start, day, year):
    assert chosen(monthly(start), day, fiscal=start != (1, 1)) == ({year}, True)


def test_a_date_where_the_papers_do_not_show_the_start_is_in_doubt():
    in_term_time = monthly((9, 1), months=(2, 6, 10))
    assert chosen(in_term_time, date(2026, 8, 15), fiscal=True) == ({2025, 2026}, False)


def test_a_split_year_does_not_end_in_its_first_half():
    young = [PeriodExample(Period(2026), date(2026, month, 9), []) for month in (5, 6, 7)]
    assert chosen(young, date(2026, 11, 9), fiscal=True, split=True) == ({2026}, True)


def test_one_misfiled_paper_does_not_move_the_start():
    examples = [PeriodExample(Period(2023), date(2024, 2, 3), []), *monthly((1, 1))]
    assert chosen(examples, date(2026, 2, 10)) == ({2026}, True)


def test_papers_go_by_the_year_that_they_are_about_if_the_owners_did():
    examples = [
        PeriodExample(Period(y), date(y + 1, 7, 1), find_statements(f"assessment for {y}", []))
        for y in (2021, 2022, 2023)
    ]
    assert chosen(examples, date(2026, 2, 1), "assessment for 2024") == ({2024}, True)
    assert not chosen(examples, date(2026, 2, 1), "a reminder")[1]


def test_one_slip_among_a_months_papers_sets_no_precedent():
    slip = PeriodExample(Period(2026), date(2025, 12, 28), [])
    assert chosen([*monthly((1, 1)), slip], date(2026, 12, 9)) == ({2026}, True)
    alone = [*monthly((1, 1), months=range(1, 12)), slip]
    assert chosen(alone, date(2026, 12, 9)) == ({2026, 2027}, False)


def test_a_year_that_only_repeats_the_date_does_not_show_where_a_fiscal_year_starts():
    days = [date(2025, month, 25) for month in range(7, 13)]
    slips = [PeriodExample(Period(2025), d, find_statements("pay for may 2025", [])) for d in days]
    choice = chosen(slips, date(2026, 2, 25), "pay for february 2026", fiscal=True, split=True)
    assert choice == ({2025, 2026}, False)


def test_a_counted_year_that_a_paper_names_settles_a_date_in_the_holidays():
    letters = [
        each._replace(statements=[Statement(COUNTED, each.period)])
        for each in monthly((1, 1), months=range(3, 11))
    ]
    rule, day = PeriodRule(letters, 12, fiscal=True), OwnDate(date(2026, 1, 9), "")
    assert not rule.choose(day, []).sure
    assert rule.choose(day, [Statement(COUNTED, Period(2026))])[:2] == ([Period(2026)], True)


def test_a_school_year_that_a_paper_names_settles_a_date_in_the_holidays():
    letters = [
        each._replace(statements=find_statements(f"session {each.period.year}", []))
        for each in monthly((9, 1), months=(2, 5))
    ]
    choice = chosen(letters, date(2026, 8, 27), "session 2026-27", fiscal=True, split=True)
    assert choice == ({2026}, True)
