"""Numbers keep every digit."""

from decimal import Decimal

import pytest
import sqlalchemy

from ledger import InvalidInput, Ledger
from tests.support.common import say, work
from tests.support.files import save_parquet

DIGITS = "12345678901234567.89"


def test_every_way_in_stores_the_same_number(db, repo, tmp_path):
    (tmp_path / "a.csv").write_text('subject,predicate,value\na,N,"12,345,678,901,234,567.89"')
    (tmp_path / "a.jsonl").write_text(f'{{"subject_id": "a", "predicate": "N", "value": {DIGITS}}}')
    save_parquet(tmp_path / "a.parquet", [{"subject": "a", "predicate": "N", "value": Decimal(DIGITS)}])
    for name in ("a.csv", "a.jsonl", "a.parquet"):
        assert repo.load(tmp_path / name, document_id=name).created == 1
    say(repo, "a", "N", value=Decimal(DIGITS))
    (tmp_path / "events.jsonl").write_text(
        f'{{"event_id": "e", "source_id": "s", "time": "2024", "payload": {{"n": {DIGITS}}}, '
        f'"claims": [{{"subject_id": "a", "predicate": "N", "value": {DIGITS}, "pointer": "/n"}}]}}'
    )
    repo.load(tmp_path / "events.jsonl")
    assert db.sql("select value::numeric from ledger.claims") == [{"value": Decimal(DIGITS)}] * 5
    assert db.sql("select quote from ledger.claims where source_document_id = 'e'") == [{"quote": DIGITS}]


@pytest.mark.core
def test_python_gets_a_decimal_only_where_a_float_would_not_do(db, repo):
    given = {"A": Decimal(DIGITS), "B": Decimal("12345678901234567.88"), "C": Decimal("1.50"), "D": 0.1 + 0.2, "E": 7}
    ids = [say(repo, "a", name, value=value, qualifiers={"n": value}) for name, value in given.items()]
    work(db, only=["validate", "promote"])
    meant = list(map(repr, (given | {"C": 1.5}).values()))
    facts = sorted(repo.facts(), key=lambda each: each.predicate)
    assert [repr(each.value) for each in facts] == [repr(each.qualifiers["n"]) for each in facts] == meant
    assert [repr(each.record["value"]) for each in repo.feed() if each.kind == "claim"] == meant
    assert repo.why("a", "A")[0].value == repo.prove(ids[0]).claim["value"] == Decimal(DIGITS)


def test_a_callers_connection_reads_exactly_and_is_left_as_it_was(cluster, database, db, repo):
    say(repo, "a", "N", value=Decimal(DIGITS))
    work(db, only=["validate", "promote"])
    engine = sqlalchemy.create_engine(cluster.url(database).replace("postgresql:", "postgresql+psycopg:", 1))
    with Ledger.connect(engine) as theirs, engine.begin() as connection:
        for joined in (None, connection):
            assert theirs.repository("default", ["default"], connection=joined).facts()[0].value == Decimal(DIGITS)
        assert connection.exec_driver_sql(f"select '{DIGITS}'::jsonb").scalar() == float(DIGITS)
    engine.dispose()


def test_every_way_out_has_all_the_digits(db, repo, cli, tmp_path):
    say(repo, "a", "N", value=Decimal(DIGITS), qualifiers={"n": Decimal(DIGITS)})
    work(db)
    assert f'"value": {DIGITS}' in cli("facts", "--json").stdout
    assert DIGITS in cli("facts").stdout
    assert repo.search("a n").facts[0].value == Decimal(DIGITS)
    repo.report(tmp_path / "a.html")
    assert DIGITS in (tmp_path / "a.html").read_text()
    for name, spelt in {"ttl": '"%s"^^xsd:decimal', "jsonld": '"%s"', "graphml": ">%s<", "csv": ",%s,"}.items():
        repo.export(tmp_path / f"a.{name}")
        assert spelt % DIGITS in (tmp_path / f"a.{name}").read_text()
    repo.export(tmp_path / "out")
    db.repository("other", ["default"]).load(tmp_path / "out")
    assert db.sql("select value from ledger.claims", tenant="other") == [{"value": Decimal(DIGITS)}]


def test_a_flow_passes_it_on_as_a_number(db, repo):
    repo.add_document("d", "A lot.", source_id="s")
    claim = {"subject_id": "a", "predicate": "N", "value": Decimal(DIGITS), "extractor_version": "1"}
    cited = {"source_document_id": "d", "source_span": {"start": 0, "end": 5}}
    db.flows.start("standard-rag", "one").send("triples-store", [claim | cited])
    work(db, only=["triples-write"])
    assert db.sql("select value from ledger.claims") == [{"value": Decimal(DIGITS)}]


@pytest.mark.parametrize("number", ["NaN", "sNaN", "-Infinity", "1e308", "1e-20000"])
def test_a_number_that_cannot_be_stored_is_refused(repo, number):
    with pytest.raises(InvalidInput, match=r"value: .*(finite|decimal places)"):
        say(repo, "a", "N", value=Decimal(number))
