"""A short run of what `make test-model` does at length."""

import pytest

from tests.facts.reference import rules
from tests.facts.reference.side_by_side import play_tenant


@pytest.mark.long
@pytest.mark.citus
def test_the_product_follows_the_model_through_many_histories(db):
    assert play_tenant(db, seed=0, histories=40, rounds=4).total() > 900


@pytest.mark.long
def test_a_difference_is_shown_by_its_seed_and_a_small_history(db, monkeypatch):
    monkeypatch.setattr(rules, "is_news", lambda d, c: False)
    with pytest.raises(AssertionError, match="Seed 0 differs after") as caught:
        play_tenant(db, seed=0, histories=10, rounds=4)
    assert 2 <= str(caught.value).count("\nappend(") <= 4
