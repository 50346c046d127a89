"""Tables of facts that cite nothing, and GraphRAG's output."""

import json

import pytest

from ledger import ALL_SCOPES, InvalidInput, limits
from tests.support.common import DATA, needs_data, one_at_a_time, values, work
from tests.support.files import save_parquet

FACT_WORKERS = ["validate", "promote"]
ROWS = [
    {"Subject": "acme", "Predicate": "MAKES", "Value": "🔨\r\nanvils"},
    {"Subject": "b", "Predicate": "N", "Value": "x"},
]


def facts(db, repo):
    work(db, only=FACT_WORKERS)
    return values(repo.facts())


def test_the_file_is_the_document_and_each_row_its_span(db, repo, tmp_path):
    as_json = [json.dumps(row, ensure_ascii=False) for row in ROWS]
    as_csv = ['acme;MAKES;"🔨\r\nanvils"', "b;N;x"]
    files = {
        "a.csv": ("Our facts\r\n\r\nSubject;Predicate;Value\r\n{}\r\n;;\r\n{}", as_csv),
        "a.json": ("[\r\n {},\r\n {}]", as_json),
        "a.jsonl": ("{}\r\n\r\n{}\r", as_json),
        "a.parquet": ("{}\n{}\n", as_json),
    }
    for name, (frame, quotes) in files.items():
        path, text = tmp_path / name, frame.format(*quotes)
        save_parquet(path, ROWS) if name == "a.parquet" else path.write_bytes(f"\ufeff{text}".encode())
        options = {"source_id": "survey", "document_id": str(path)}
        assert [repo.load(path, **options).counts[name] for _ in range(2)] == [{"created": 2}, {"present": 2}]
        where = f"= '{path}'"
        assert db.sql(f"select text from ledger.revisions where document_id {where}") == [{"text": text}]
        cited = db.sql(
            f"select quote, source_id from ledger.claims where source_document_id {where} order by span_start"
        )
        assert cited == [{"quote": quote, "source_id": "survey"} for quote in quotes]
    assert facts(db, repo) == ["🔨\r\nanvils", "x"]


def test_an_edited_table_gives_its_new_facts(db, repo, tmp_path):
    path = tmp_path / "facts.csv"

    def load(*rows, header="subject,predicate,value", **options):
        path.write_text("\n".join([header, *rows]))
        created = repo.load(path, **options).created
        return created, sorted(facts(db, repo))

    assert load("a,P,Ann", "b,P,Bo", "b,P,Bo") == (2, ["Ann", "Bo"])
    assert load("c,P,Cy", "a,P,Ann") == (1, ["Ann", "Cy"])
    assert db.sql("select state from ledger.claims where subject_id = 'b'") == [{"state": "outdated"}]
    # The old row is still in the text, as a part of the new one.
    assert load("c,P,Cy", "a,P,Ann Lee", "b,P,Bo") == (1, ["Ann Lee", "Bo", "Cy"])
    assert load("c,P,Cy", "a,P,Ann") == (0, ["Ann", "Cy"])
    assert load("c,P,Cy", "a,P,Ann", header="value,predicate,subject") == (2, ["a", "c"])

    repo.retract(claim=repo.facts("Cy")[0].claim_ids[0], reason="false")
    repo.reject(repo.facts("Ann")[0].claim_ids, "false")
    assert load("c;P;Cy", "a;P;Ann", "d;P;Di", header="value;predicate;subject")[1] == ["d"]


def test_a_refused_row_loses_nothing(cli, db, repo, tmp_path):
    one_at_a_time(repo)
    path = tmp_path / "any name.csv"
    path.write_text("Firm,predicate,object,valid_from,Notes\nacme,IN,oslo,01/02/2024,x\nbeta,IN,bern,2020,y\n")
    options = ["--column", "Firm=subject", "--ignore-column", "notes"]

    def start():
        work(db, only=FACT_WORKERS)
        return [str(fact.valid_from.date()) for fact in repo.facts("acme")]

    assert f"{path}:1: Firm: no such field" in cli("load", path, code=1).stderr
    assert db.sql("select from ledger.documents") == []
    assert f"{path}:2: valid_from: '01/02/2024' could be" in cli("load", path, *options, code=1).stderr
    cli("load", path, *options, "--dates", "month-first")
    cli("load", path, *options, code=1)
    assert start() == ["2024-01-02"]
    cli("load", path, *options, "--dates", "day-first")
    assert start() == ["2024-02-01"]


def test_a_restricted_row_is_never_stored_in_an_open_document(db, tmp_path, monkeypatch):
    repo = db.repository("default", ALL_SCOPES)
    row = {"subject": "a", "predicate": "P", "value": "open"}
    table = "subject,predicate,value,policy_scope\na,P,x,{}\n"
    for name, text, reason in [
        ("a.csv", table.format("") + "a,P,secret,deals", "a file of its own"),
        ("a.csv", table.format("") + "a,P,secret, too,deals", "scopes cannot be told"),
        ("a.jsonl", json.dumps(row) + "\n" + json.dumps(row | {"scope": "deals"}), "looks like policy_scope"),
        ("a.json", json.dumps([row, row | {"tenant_id": "other"}]), "a file of its own"),
    ]:
        (tmp_path / name).write_text(text)
        [problem] = repo.load(tmp_path / name).problems
        assert reason in problem.reason
    (tmp_path / "a.csv").write_text(table.format("deals"))
    with monkeypatch.context() as patch:
        patch.setattr(limits, "DOCUMENT_LENGTH", 20)
        assert "limit of 20" in repo.load(tmp_path / "a.csv").problems[0].reason
    assert db.sql("select from ledger.documents") == []
    repo.load(tmp_path / "a.csv", document_id="survey")
    assert db.sql("select document_id, policy_scope from ledger.documents") == [
        {"document_id": "survey", "policy_scope": ["deals"]}
    ]


def test_a_folder_may_mix_formats(db, repo, tmp_path):
    (tmp_path / "Sources.tsv").write_text("source_id\tweight\nnews\t0,9\n")
    save_parquet(tmp_path / "documents.parquet", [{"document_id": 7, "source_id": "news", "text": "Acme has 14."}])
    (tmp_path / "entities.json").write_text('[{"entity_id": "a", "name": "A"}, {"entity_id": "a", "name": "B"}]')
    (tmp_path / "claims.csv").write_text("subject,predicate,value,document_id,quote,extractor_version\na,HAS,14,7,14,1")
    save_parquet(tmp_path / "relationships.parquet", ROWS)  # Neither GraphRAG's nor a load folder's.
    [problem] = repo.load(tmp_path).problems
    assert problem.reason == "item 1 gives it differently; keep one of the two (item 2)"
    assert (facts(db, repo), repo.facts()[0].score) == ([14], 0.9)
    with pytest.raises(InvalidInput, match="for a table of facts"):
        repo.load(tmp_path, source_id="other")
    (tmp_path / "claims.jsonl").touch()
    with pytest.raises(InvalidInput, match="Keep one"):
        repo.load(tmp_path)


def test_a_table_stores_no_text_unawares(db, repo, tmp_path):
    path = tmp_path / "facts.csv"
    path.write_text("subject,predicate,value\na,P,x\n\nsubject,predicate,value,policy_scope\nb,P,y,deals\n")
    [problem] = repo.load(path).problems
    assert (problem.line, db.sql("select text from ledger.revisions")) == (4, [])
    assert "header with other columns" in problem.reason


@pytest.mark.parametrize(
    ("name", "text", "stored"),
    [
        (
            "a.csv",
            'subject,pay,predicate,value,valid_from\nb,7,P,y,soon\na,"9,5",P,x,\n',
            "subject,pay,predicate,value,valid_from\na,,P,x,\n",
        ),
        (
            "a.json",
            '[{"subject": "a", "pay": {"x": ["}"]}, "predicate": "P", "value": "x"},\n {"subject": "b", "pay": 7}]',
            '[{"subject": "a", "pay": null, "predicate": "P", "value": "x"}]',
        ),
        (
            "a.jsonl",
            '{"subject": "a", "predicate": "P", "value": "x", "pay": 9}\n{"pay": 7\n',
            '{"subject": "a", "predicate": "P", "value": "x", "pay": null}\n',
        ),
    ],
)
def test_ignored_cells_and_refused_rows_are_not_stored(db, repo, tmp_path, name, text, stored):
    (tmp_path / name).write_text(text)
    assert repo.load(tmp_path / name, ignore_columns=["pay"]).counts[name] == {"created": 1, "refused": 1}
    assert db.sql("select text from ledger.revisions") == [{"text": stored}]
    assert db.sql("select quote from ledger.claims")[0]["quote"] in stored.strip("[]").splitlines()


def test_graphrag_gets_no_invented_span(db, repo, tmp_path):
    first, second = "Ann met Bo. Ann left.", "title: x. Bo stayed."
    covariate = {"subject_id": "ANN", "object_id": "NONE", "status": "TRUE", "text_unit_id": "u1", "end_date": "NONE"}
    tables = {
        "documents": [{"id": "d", "text": f"Intro. {first} Bo stayed."}],
        "text_units": [{"id": id, "text": text, "document_ids": ["d"]} for id, text in (("u1", first), ("u2", second))],
        "entities": [{"title": "ANN", "type": "PERSON", "text_unit_ids": ["u1"]}],
        "relationships": [
            {"source": "ANN", "target": "BO", "text_unit_ids": ["u1", "u2"]},
            {"source": "ANN", "target": "CY", "text_unit_ids": ["lost"]},
        ],
        "covariates": [
            covariate | {"type": "Exact one", "source_text": '"Ann left."', "end_date": "2024-04-01T00:00:00"},
            covariate | {"type": "REWORDED", "source_text": "Ann went away.", "status": "SUSPECTED"},
            covariate | {"type": "TWICE", "source_text": "Ann"},
            covariate | {"type": "DENIED", "source_text": "Ann left.", "status": "FALSE"},
        ],
    }
    for name, rows in tables.items():
        save_parquet(tmp_path / f"{name}.parquet", rows)
    [problem] = repo.load(tmp_path).problems
    assert problem.reason == "there is no text unit 'lost' (row 2)"
    work(db, only=FACT_WORKERS)
    assert db.sql("select predicate from ledger.claims where stance = 'denied'") == [{"predicate": "DENIED"}]
    query = "select predicate, source_document_id, quote, qualifiers ->> 'evidence', state, valid_to::date::text"
    assert [tuple(row.values()) for row in db.sql(f"{query} from ledger.claims order by 1, 2")] == [
        ("DENIED", "d", "Ann left.", "quote", "accepted", None),
        ("EXACT_ONE", "d", "Ann left.", "quote", "accepted", "2024-04-02"),
        ("RELATED_TO", "d", first, "chunk-wide", "accepted", None),
        ("RELATED_TO", "u2", second, "chunk-wide", "accepted", None),
        ("REWORDED", "d", first, "chunk-wide", "candidate", None),
        ("TWICE", "d", first, "chunk-wide", "accepted", None),
    ]
    with pytest.raises(InvalidInput, match="whole output folder"):
        repo.load(tmp_path / "relationships.parquet")


def test_nothing_from_graphrag_outlasts_its_document(db, repo, tmp_path):
    units = {"plain": "Ann met Bo.", "titled": "title: x.\nmarker one", "cut": "\ufffd marker two", "twice": "marker"}
    both, one = (
        {"description": text, "text_unit_ids": ids} for text, ids in (("marker", [*units]), ("Met", ["plain"]))
    )
    tables = {
        "documents": [{"id": "kept", "text": units["plain"]}, {"id": "gone", "text": "marker one 🔨 marker two"}],
        "text_units": [
            {"id": id, "text": text, "document_id": "kept" if id == "plain" else "gone"} for id, text in units.items()
        ],
        "entities": [{"title": "ANN"} | both, {"title": "BO"} | one],
        "relationships": [{"source": "ANN", "target": "CY"} | both, {"source": "ANN", "target": "BO"} | one],
    }
    for name, rows in tables.items():
        save_parquet(tmp_path / f"{name}.parquet", rows)
    report = repo.load(tmp_path)
    assert any(note.startswith("2 description(s) were left out") for note in report.notes)
    cited = db.sql("select quote from ledger.claims where source_document_id = 'gone' order by span_end")
    assert [row["quote"] for row in cited] == ["marker", "marker one", " marker two"]
    repo.erase(document="gone")
    assert db.sql("select text from ledger.revisions") == [{"text": "Ann met Bo."}]
    for view, id in (("claims", "object_id"), ("entities", "entity_id")):
        described = db.sql(f"select {id} as id, description from ledger.{view} where description is not null")
        assert described == [{"id": "BO", "description": "Met"}]


@pytest.mark.citus
def test_a_text_unit_that_is_stored_apart_goes_with_its_originals(db, repo, tmp_path):
    tables = {
        "documents": [{"id": "a", "text": "Ann met marker"}, {"id": "b", "text": "in Oslo."}],
        "text_units": [{"id": "across", "text": "marker in Oslo.", "document_ids": ["a", "b"]}],
        "relationships": [{"source": "ANN", "target": "BO", "text_unit_ids": ["across"]}],
    }
    for name, rows in tables.items():
        save_parquet(tmp_path / f"{name}.parquet", rows)
    repo.load(tmp_path)

    def facts_after(decide, document):
        decide(document=document, reason="test")
        work(db, only=FACT_WORKERS)
        return len(repo.facts())

    work(db, only=FACT_WORKERS)
    assert [each.change for each in repo.impact(document="a")] == ["removed"]
    steps = [(repo.retract, "a"), (repo.retract, "b"), (repo.reinstate, "a"), (repo.reinstate, "b")]
    assert [facts_after(*each) for each in steps] == [0, 0, 0, 1]
    # One that was retracted for a reason of its own stays so.
    steps = [(repo.retract, "across"), (repo.retract, "a"), (repo.reinstate, "a")]
    assert [facts_after(*each) for each in steps] == [0, 0, 0]
    repo.erase(document="a")
    assert db.sql("select text from ledger.revisions") == [{"text": "in Oslo."}]

    for one, other in ("xy", "yx"):
        repo.add_document(one, one, source_id="s", metadata={"graphrag_document_ids": [one, other]})
    assert repo.erase(document="x") > 0


@needs_data
def test_graphrags_own_sample(db, repo):
    report = repo.load(DATA / "graphrag-output")
    assert (report.refused, repo.load(DATA / "graphrag-output").created) == (0, 0)
    assert [report.counts[f"{name}.parquet"].total() for name in ("documents", "entities", "covariates")] == [1, 39, 41]
    assert "17 claim(s) cite a verbatim quote." in report.notes
    assert any(note.startswith("2 relationship(s)") for note in report.notes)
    work(db, only=FACT_WORKERS)
    assert len(repo.facts(predicate="RELATED_TO")) == 107
    chunks = "select distinct span_start, span_end from ledger.claims where qualifiers ->> 'evidence' = 'chunk-wide'"
    assert len(db.sql(chunks)) == 5
