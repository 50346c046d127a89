"""What the entailment checker settles before it asks its model."""

import pytest

from ledger.extraction.entailment import has_its_figures, wordings
from ledger.extraction.support import Statement


def statement(quote="", predicate="HAS", value="x", stance="holds", unit=None, context=None):
    return Statement(
        *("d", None, None, "", quote, "Ann", predicate, value, None, None, None, None, stance, unit),
        context=context,
        lead=quote,
    )


@pytest.mark.parametrize(
    ("quote", "value", "unit", "has"),
    [
        ("earned $5 million in 2023", "5000000", "USD", True),
        ("earned $5 million in 2023", "6000000", "USD", False),
        ("earned $5 million in 2023", "5000000", "JPY", False),
        ("paid £3m", "3000000", "GBP", True),
        ("is 300 metres tall", "300", "m", True),
        ("is 300 metres tall", "300", "ft", False),
        ("has 1,200 staff", "1200", None, True),
        ("has 1,200 staff", "200", None, False),
        ("had three mills in 1990", "3", None, True),
        ("holds 4 firkins", "4", "firkin", True),
    ],
)
def test_a_figure_must_be_the_quotes_own(quote, value, unit, has):
    assert has_its_figures(statement(quote, value=value, unit=unit)) == has


def test_a_header_may_give_the_scale_and_the_unit():
    assert has_its_figures(statement("Ann | 5", value="5000000", unit="EUR", context="Name | Sales (EUR millions)"))


@pytest.mark.parametrize(
    ("predicate", "stance", "last"),
    [
        ("CHIEF_EXECUTIVE_OF", "holds", "Ann is chief executive of x."),
        ("CHIEF_EXECUTIVE_OF", "denied", "Ann is no longer chief executive of x."),
        ("IS_PART_OF", "holds", "Ann is part of x."),
        ("CONSISTS_OF", "holds", "Ann consists of x."),
        ("WORKS_AT", "denied", "Ann no longer works at x."),
    ],
)
def test_the_model_gets_a_whole_sentence(predicate, stance, last):
    assert wordings(statement(predicate=predicate, stance=stance))[-1] == last
