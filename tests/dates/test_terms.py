from datetime import date

import pytest

from sorterd.dates.terms import Term, terms_of

FILED = [
    (date(2024, 1, 20), Term(2024, "spring")),
    (date(2024, 2, 29), Term(2024, "spring")),
    (date(2024, 9, 10), Term(2024, "autumn")),
    (date(2024, 11, 28), Term(2024, "autumn")),
]


@pytest.mark.parametrize(
    ("day", "terms"),
    [
        (date(2026, 2, 3), [(2026, "spring")]),
        (date(2026, 9, 4), [(2026, "autumn")]),
        (date(2026, 3, 2), [(2026, "spring"), (2026, "autumn")]),
        (date(2026, 12, 31), [(2027, "spring"), (2026, "autumn")]),
    ],
)
def test_a_day_is_in_doubt_between_the_last_paper_of_one_term_and_the_first_of_the_next(day, terms):
    assert terms_of(day, FILED) == terms
