"""Whatever a model writes for a date, there is a window, and it holds no date that was not meant."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.extraction import dates
from ledger.records.inputs import Assertion
from tests.support.common import utc

BC = {"valid_from_text": "100 BC", "valid_to_text": "44 BC", "ended_bc": True}


@pytest.mark.parametrize(
    ("first", "last", "quote", "meant"),
    [
        ("871", "899", "", ("0871", "0899", {})),
        ("AD 41", "54 CE", "", ("0041", "0054", {})),
        ("25 December 800", "814-01-27", "", ("0800-12-25", "0814-01-28", {})),
        ("41", None, "from AD 41", ("0041", None, {})),
        ("41", None, "since '41", (None, None, {"valid_from_text": "41"})),
        ("100 BC", "44 BC", "", (None, None, BC)),
        ("0100", "-0044", "from 100 to 44 BC", (None, None, BC)),
        ("0004", "0065", "from 4 BC to AD 65", (None, "0065", {"valid_from_text": "4 BC"})),
        ("2023-02-30", "2024", "", (None, "2024", {"valid_from_text": "2023-02-30"})),
        ("2020", "2010", "", (None, "2020", {"valid_from_text": "2020", "valid_to_text": "2010"})),
        ("the 1990s", "9999", "", (None, None, {"valid_from_text": "the 1990s", "valid_to_text": "9999"})),
        ("5000 years ago", "present", "", (None, None, {"valid_from_text": "5000 years ago"})),
    ],
)
def test_a_window(first, last, quote, meant):
    assert dates.window(first, last, utc(2024, 1, 1), quote) == meant


@pytest.mark.parametrize(
    ("last", "valid_to"),
    [
        ("the 1990s", "1999"),
        ("the early 2020s", "2024"),
        ("the 1800s", "1899"),
        ("the 8th century", "0800"),
        ("c. 768", "0768"),
        ("Herbst 2019", "2019"),
        ("2019/20", "2020"),
        ("Q1 2024", "2024-03"),
        ("2023-02-30", "2023-02"),
        ("the 2040s", "2049"),
    ],
)
def test_a_vague_end_is_the_last_that_it_can_mean(last, valid_to):
    assert dates.window("0700", last, None, "")[:2] == ("0700", valid_to)


@pytest.mark.parametrize(
    ("last", "quote", "is_over"),
    [
        ("the end of the war", "Ann led Acme until the end of the war", True),
        ("Kriegsende", "Ann leitete Acme bis Kriegsende", True),
        ("last year", "", True),
        ("5000 years ago", "", True),
        ("14", "He ruled until 14", True),
        ("after 1990", "Ann left after 1990", True),
        ("after 2990", "", False),
        ("at least 1990", "", False),
        ("next year", "", False),
        ("further notice", "The road was closed until further notice", False),
        ("Friday", "The shop is closed until Friday", False),
        ("spring", "Ann leads Acme until spring", False),
    ],
)
def test_an_end_with_no_time_is_over_unless_it_is_to_come(last, quote, is_over):
    window = dates.window(None, last, None, quote)
    assert (window.valid_to, "is_over" in window.qualifiers) == (None, is_over)


WRITTEN = st.none() | st.from_regex(r"-?\d{1,5}(-\d\d){0,2}(T\d\d:00)?( BC| AD| days ago)?", fullmatch=True) | st.text()


@given(WRITTEN, WRITTEN)
def test_any_window_fits_a_claim(first, last):
    window = dates.window(first, last, utc(1, 1, 2), "in 44 BC")
    Assertion(subject_id="a", predicate="P", value=1, valid_from=window.valid_from, valid_to=window.valid_to)
