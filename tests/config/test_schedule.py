import contextlib
import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorterd.config.schedule import parse_schedule
from sorterd.errors import UsageError

DAYS = ["Monday", "tue", "WED", "thurs", "fri", "sat", "sunday"]


@given(
    st.sets(st.integers(0, 6)),
    st.integers(0, 23),
    st.integers(0, 59),
    st.integers(17 * 10**8, 19 * 10**8),
)
def test_the_next_run_is_on_a_named_day_at_the_named_time(days, hour, minute, last):
    schedule = parse_schedule(f" {', '.join(DAYS[day] for day in days)}  {hour}:{minute:02d}")
    due = schedule.due_after(last)
    local = datetime.datetime.fromtimestamp(due)
    assert 0 < due - last <= (7 if days else 1) * 86400 + 3600
    assert local.weekday() in (days or range(7))
    assert local.minute == minute
    assert local.hour in (hour, hour + 1)  # The clocks may have gone forward.


@given(
    st.integers(1, 50), st.sampled_from([("s", 1), (" minutes", 60), ("H", 3600), ("w", 604800)])
)
def test_an_interval_counts_from_the_last_run(number, unit):
    assert parse_schedule(f"every {number}{unit[0]}").due_after(100) == 100 + number * unit[1]


@given(st.text("every montuhs0123:,*@-", max_size=14))
def test_any_text_is_a_schedule_or_a_clear_error(text):
    with contextlib.suppress(UsageError):
        schedule = parse_schedule(text)
        assert schedule is None or schedule.due_after(2e9) > 2e9


@pytest.mark.parametrize("text", ["30 3 * * *", "@daily", "24:00", "every 0s", "mo 03:00", ""])
def test_what_looks_like_cron_or_is_no_time_is_refused(text):
    with pytest.raises(UsageError, match="every 6h"):
        parse_schedule(text)
