"""The periods that questions ask about."""

from datetime import UTC, datetime

import pytest

from ledger.text import periods

WEDNESDAY = datetime(2024, 3, 13, 15, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("phrase", "start", "end"),
    [
        ("today", "2024-03-13", "2024-03-14"),
        ("yesterday", "2024-03-12", "2024-03-13"),
        ("the day before yesterday", "2024-03-11", "2024-03-12"),
        ("last week", "2024-03-04", "2024-03-11"),
        ("this month", "2024-03-01", "2024-04-01"),
        ("last month", "2024-02-01", "2024-03-01"),
        ("last year", "2023-01-01", "2024-01-01"),
        ("last weekend", "2024-03-09", "2024-03-11"),
        ("last Wednesday", "2024-03-06", "2024-03-07"),
        ("in the last three days", "2024-03-10", "2024-03-14"),
        ("over the past week", "2024-03-06", "2024-03-14"),
        ("2 days ago", "2024-03-11", "2024-03-12"),
        ("two weeks ago", "2024-02-24", "2024-03-04"),
        ("in May", "2023-05-01", "2023-06-01"),
        ("in May 2021", "2021-05-01", "2021-06-01"),
        ("on 7th May, 2021", "2021-05-07", "2021-05-08"),
        ("on May 7, 2021", "2021-05-07", "2021-05-08"),
        ("on 2021-05-07", "2021-05-07", "2021-05-08"),
    ],
)
def test_a_period_is_found(phrase, start, end):
    period = periods.find(f"What did she say {phrase}?", lambda: WEDNESDAY)
    assert (period.start.date().isoformat(), period.end.date().isoformat()) == (start, end)


@pytest.mark.parametrize("text", ["the last year of the war", "on 31 February 2021", "May I come?", "born in 1961"])
def test_other_words_name_none(text):
    assert periods.find(text, lambda: WEDNESDAY) is None
