"""Public tables from many sources, against their known answers."""

import pytest

from benchmarks import weighing
from tests.support.common import DATA, needs_data


@pytest.mark.long
@needs_data
@pytest.mark.parametrize(("name", "least"), [pytest.param("books", 0.85, marks=pytest.mark.long), ("heritages", 0.70)])
def test_weighing_beats_a_vote(db, name, least):
    result = weighing.real(db, DATA / "contested" / name)
    assert result.by_vote < least <= result.weighed
    assert result.weighing.facts_lost == 0
