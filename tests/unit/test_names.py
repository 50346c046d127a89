"""Normalising names."""

import csv

import pytest

from ledger.text.names import normalise
from tests.support.common import DATA, needs_data


@pytest.mark.parametrize(
    "names",
    [
        ("Asia-Pacific", "Asia_Pacific", "asia – pacific"),
        ("Sinn Fein", "Sinn Féin", "SINN FE\u0301IN"),
        ("Humana Inc", "Humana Inc.", "Humana, Inc.", " Humana\u00a0 Inc "),
        ("U.S. Steel", "US Steel", "ＵＳ Steel™"),
        ("O'Brien", "O’Brien"),
        ("-5", "−5"),
        ("Boeing 737-800", "Boeing-737–800"),
    ],
)
def test_spellings_of_one_name_are_equal(names):
    assert len(set(map(normalise, names))) == 1


@pytest.mark.parametrize(
    "names",
    [
        ("New York Jets", "New York Mets"),
        ("Brighton", "Brixton"),
        ("March 2016", "March 2020"),
        ("C++", "C#", "C", "C-", "C*"),
        ("1.5", "15", "1-5", "1 5", "1,5", "1/5", "1:5"),
        ("-5", "5", ".5", "+5", "-.5", "5%", "$5"),
        ("zone (-5)", "zone (5)"),
        ("10²", "102"),
        (".NET", "NET"),
        ("Ann Aly", "Anna Ly"),
        ("Йон", "Ион"),
        ("バス", "パス", "ハス"),
        ("कमल", "कमाल", "कोमल"),
        ("ปา", "ป่า", "ป้า"),
        ("Hùng", "Hưng", "Hừng"),
        ("...", "-", "()"),
    ],
)
def test_different_names_stay_apart(names):
    assert len(set(map(normalise, names))) == len(names)


@needs_data
def test_no_pair_marked_false_is_equal():
    with (DATA / "names" / "pairs.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["is_match"] for row in rows if normalise(row["name1"]) == normalise(row["name2"])} == {"true"}
