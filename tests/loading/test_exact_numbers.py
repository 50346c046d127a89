"""Numbers keep every digit."""

from decimal import Decimal

import pytest

from ledger import InvalidInput
from tests.support.common import say
from tests.support.files import save_parquet

DIGITS = "12345678901234567.89"


def test_every_way_in_stores_the_same_number(db, repo, tmp_path):
    (tmp_path / "a.csv").write_text('subject,predicate,value\na,N,"12,345,678,901,234,567.89"')
    (tmp_path / "a.jsonl").write_text(f'{{"subject_id": "a", "predicate": "N", "value": {DIGITS}}}')
    save_parquet(tmp_path / "a.parquet", [{"subject": "a", "predicate": "N", "value": Decimal(DIGITS)}])
    for name in ("a.csv", "a.jsonl", "a.parquet"):
        assert repo.load(tmp_path / name).created == 1
    say(repo, "a", "N", value=Decimal(DIGITS))
    (tmp_path / "events.jsonl").write_text(
        f'{{"event_id": "e", "source_id": "s", "time": "2024", "payload": {{"n": {DIGITS}}}, '
        f'"claims": [{{"subject_id": "a", "predicate": "N", "value": {DIGITS}, "pointer": "/n"}}]}}'
    )
    repo.load(tmp_path / "events.jsonl")
    assert db.sql("select value::numeric from ledger.claims") == [{"value": Decimal(DIGITS)}] * 5
    assert db.sql("select quote from ledger.claims where source_document_id = 'e'") == [{"quote": DIGITS}]


@pytest.mark.parametrize("number", ["NaN", "sNaN", "-Infinity", "1e308", "1e-20000"])
def test_a_number_that_cannot_be_stored_is_refused(repo, number):
    with pytest.raises(InvalidInput, match=r"value: .*(finite|decimal places)"):
        say(repo, "a", "N", value=Decimal(number))
