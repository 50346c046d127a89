"""Exports: the round trip, and the formats that other programs read."""

import csv
import json
import re
from xml.etree import ElementTree

import pytest
import rdflib
from prov.model import ProvAgent, ProvDerivation, ProvDocument
from psycopg.conninfo import make_conninfo
from rdflib.compare import isomorphic
from rdflib.namespace import PROV

from ledger import ALL_SCOPES, InvalidInput, Ledger, NotFound, limits
from ledger.embedded import databases
from ledger.exporting import spelling
from ledger.progress import Progress
from tests.support.common import ACME, HQ, ROOT, WordEmbedder, one_at_a_time, say, states, values, work, write_folder
from tests.support.filling import fill, script_for_fill
from tests.support.scripted_model import NOTHING, last_message, relation

FACT_WORKERS = ["validate", "promote"]
FILES = ("all", "all.ttl", "all.jsonld", "all.graphml", "all.csv")
ODD = '=1+1 <a>&"\\ \r\n\t%s \U0001f35c ]]> """ .'
FLOW = ("flow_id", "flow_template", "flow_version")  # An export does not carry these.
TERM = rdflib.Namespace("urn:claim-ledger:term:")


HIDDEN = "qqhidden"


def contents(db, tenant, scopes=ALL_SCOPES):
    """All that an export must keep, as text, so that 1, 1.0 and true differ."""
    queries = [
        *(f"select * from ledger.facts_at('{year}-07-01')" for year in (1999, 2015, 2021, 2023, 2024, 2025, 2999)),
        "select * from ledger.facts_at('2024-07-01', min_weight => 0.75)",
        "select * from ledger.claims where state <> 'retracted'",
        "select * from ledger.events where not is_retracted",
        "select * from ledger.documents where not is_retracted",
        "select p.* from ledger.publications p join ledger.documents using (document_id) where not is_retracted",
        "select * from ledger.entities where name <> entity_id",
    ]
    own = {"tenant_id", "recorded_at", "known_at", "role", "actor", "reason", *FLOW}
    return [
        sorted(spelling.as_json({k: v for k, v in row.items() if k not in own}) for row in rows)
        for rows in (db.sql(query, tenant=tenant, scopes=scopes) for query in queries)
    ]


def everything_in(path):
    return "".join(file.read_text() for file in (sorted(path.iterdir()) if path.is_dir() else [path]))


def test_a_tenant_with_a_history_loads_back_to_the_same_facts(db, tmp_path, monkeypatch):
    repo = db.repository("a", ALL_SCOPES)
    repo.load(ROOT / "examples" / "tidewater")
    one_at_a_time(repo, "2", mode="replace", half_life_days=730)
    repo.set_weight("registry", 0.9)
    for value in (1, "1", True, 1.5, 10**20, ODD):
        say(repo, ODD, "HAS", value=value, qualifiers={"none": None, ODD: [1.0]}, observed_at="2020", ttl_days=900.5)
    for start, end in [("0999", "2020"), ("2021-02", "2023-12"), ("2024-01-01", "2024-09-01T10:00:00.5+02:00")]:
        say(repo, ACME, "WAS", start, valid_from=start, valid_to=end, scopes=["deals", "default"])
    # Had the weaker one's time been stated, it would not end the stronger one.
    say(repo, ACME, HQ, "oslo", valid_from="2010", observed_at="2998")
    say(repo, ACME, HQ, "bern", valid_from="2020", source="blog")
    for document, dates in {"dated": "2020 2021 2022 2023", "tied": "2020 2020 2020 2021", "undated": ""}.items():
        for text, date in zip("ABAC", dates.split() or [None] * 4, strict=True):
            revision = repo.add_document(document, text, source_id="wiki", published_at=date, title=text)
            said = {"subject_id": document, "predicate": "SAYS", "value": text, "extractor_version": "1"}
            repo.append([said | {"source_document_id": document, "source_revision": revision, "quote": text}])

    repo.add_document("undated", "B", source_id="wiki", published_at="2019")

    # A review binds the claims of its statement that come after it, and not those before.
    rejected, _ = (say(repo, "r", "IS", "x", document="r", extractor_version=version) for version in "12")
    repo.reject(rejected, "misread")
    repo.accept(say(repo, "r", "IS", "weak", confidence=0.1))
    for entity in "wxyz":
        say(repo, entity, "LIKES", entity)
    repo.merge("x", "y"), repo.merge("y", "z"), repo.merge("w", "z"), repo.unmerge("w")
    repo.retract(claim=say(repo, "gone", "IS", "marker-1"), reason="false")
    say(repo, "gone", "IS", "marker-2", document="retracted"), repo.retract(document="retracted", reason="false")
    say(repo, "gone", "IS", "marker-3", source="liar"), repo.retract(source="liar", reason="false")
    say(repo, "gone", "IS", "marker-4", document="erased"), repo.erase(document="erased")
    say(repo, "gone", "IS", "v0", extractor_version="0"), repo.retract(extractor="0", reason="broken")
    say(repo, "back", "IS", "x", document="back"), repo.retract(document="back", reason="false")
    repo.reinstate(document="back", reason="true")
    say(repo, "r", "IS", "x", document="r", extractor_version="3")

    repo.export(tmp_path / "out")
    assert [f"marker-{n}" in everything_in(tmp_path / "out") for n in "234"] == [False] * 3
    copy = db.repository("b", ALL_SCOPES)
    with pytest.raises(InvalidInput, match=r"reviews and merges and retractions.*--as-reviewer"):
        copy.load(tmp_path / "out")
    assert db.tenants() == ["a"]
    with monkeypatch.context() as patch:
        patch.setattr(limits, "BATCH_ROWS", 7)
        assert copy.load(tmp_path / "out", as_reviewer=True).problems == []
    work(db, only=FACT_WORKERS)
    assert contents(db, "b") == contents(db, "a")
    assert contents(db, "b", ["default"]) == contents(db, "a", ["default"])
    assert values(copy.facts("r")) == values(repo.facts("r"))
    assert copy.verify().ok
    for each in (repo, copy):
        again = each.load(tmp_path / "out", as_reviewer=True)
        assert (again.created, again.problems) == (0, [])

    assert copy.unmerge("x") == "y"
    assert "x stays apart from y" in copy.load(tmp_path / "out", as_reviewer=True).notes[0]
    say(copy, "gone", "IS", "marker-1")
    for document, source in [("retracted", "registry"), ("erased", "registry"), ("new", "liar")]:
        with pytest.raises(InvalidInput, match="is retracted"):
            copy.add_document(document, "again", source_id=source)
    work(db, only=FACT_WORKERS)
    assert copy.facts("gone") == []


def test_a_time_of_recording_does_not_come_back_as_a_stated_date(db, repo, tmp_path):
    one_at_a_time(repo)
    say(repo, ACME, HQ, "oslo", document="d", valid_from="2010")
    repo.accept(say(repo, ACME, HQ, "oslo", document="d", valid_from="2009", confidence=0.1))
    repo.add_document("d", f"{ACME} {HQ} oslo.", source_id="registry", published_at="2011")
    say(repo, ACME, HQ, "oslo", document="d", valid_from="2010", extractor_version="after the date")
    # It is weaker, so it ends the others only if they were not stated to be seen later.
    say(repo, ACME, HQ, "bern", valid_from="2020", observed_at="2020", confidence=0.7)
    assert repo.export(tmp_path / "out").counts["claims"] == 4
    copy = db.repository("copy", ALL_SCOPES)
    assert copy.load(tmp_path / "out", as_reviewer=True).problems == []
    work(db, only=FACT_WORKERS)
    assert values(copy.facts()) == values(repo.facts()) == ["bern"]
    for each in (repo, copy):
        again = each.load(tmp_path / "out", as_reviewer=True)
        assert (again.created, again.problems) == (0, [])


def test_extracted_claims_keep_their_verdicts_with_no_model(model, db, tmp_path):
    def check(body):
        statements = json.loads(last_message(body))["statements"]
        return {number: "doubts" not in each["statement"] for number, each in statements.items()}

    text = "Acme owns Bolt. Acme likes Cog."
    event = {"quote": "Acme owns Bolt", "type": "deal", "description": "", "time": "2020", "participants": ["Acme"]}
    found = [("Acme owns Bolt", "OWNS", "Bolt"), ("Acme likes Cog", "DOUBTS", "Cog"), ("Invented", "SOLD", "Cog")]
    reply = {"entities": [], "relations": [relation(q, "Acme", p, o) for q, p, o in found], "events": [event]}
    model.script.update(extract=reply, glean=NOTHING, check=check)
    (tmp_path / "a.txt").write_text(text)
    repo, copy = (db.repository(tenant, ALL_SCOPES) for tenant in "ab")
    repo.ingest(tmp_path / "a.txt")
    work(db, only=["chunker", "kg-extract-relationships", *FACT_WORKERS])
    repo.export(tmp_path / "unchecked")
    work(db, only=["check", *FACT_WORKERS])
    repo.export(tmp_path / "checked")
    assert sorted(states(db, "a").values()) == ["accepted", "candidate", "rejected"]

    assert copy.load(tmp_path / "checked" / "claims.jsonl").refused == 3
    assert copy.load(tmp_path / "unchecked", as_reviewer=True).problems == []
    work(db, only=FACT_WORKERS)
    assert sorted(states(db, "b").values()) == ["candidate", "candidate", "rejected"]
    calls = len(model.requests)
    assert copy.load(tmp_path / "checked", as_reviewer=True).problems == []
    work(db, only=["check", *FACT_WORKERS])
    assert (contents(db, "b"), len(model.requests)) == (contents(db, "a"), calls)
    assert db.sql(f"select distinct {', '.join(FLOW)} from ledger.claims", tenant="b") == [dict.fromkeys(FLOW)]


def test_no_format_holds_what_is_hidden_or_withdrawn(db, repo, tmp_path):
    hidden = db.repository("default", ["secret"])
    say(repo, ACME, HQ, "oslo")
    say(hidden, "marker-a", "marker-p", "marker-b", source="marker-s", document="marker-d")
    say(hidden, "alias", "IS", "marker-c")
    hidden.add_entities([{"entity_id": ACME, "name": "marker-n"}])
    hidden.set_weight("marker-s", 0.9), hidden.merge("marker-a", "marker-b")
    hidden.retract(claim=say(hidden, "x", "IS", "y"), reason="marker-r")
    db.repository("default", ALL_SCOPES).merge(ACME, "alias")
    say(db.repository("other", ["default"]), "marker-t", "IS", "x")
    say(repo, "marker-w", "IS", "x", document="withdrawn")
    repo.add_entities([{"entity_id": "oslo", "name": "marker-o", "source_document_id": "withdrawn"}])
    work(db, only=FACT_WORKERS)
    repo.retract(document="withdrawn", reason="false")
    for name in FILES:
        repo.export(tmp_path / name)
        assert ("oslo" in everything_in(tmp_path / name), "marker" in everything_in(tmp_path / name)) == (True, False)
    copy = db.repository("copy", ["default"])
    assert copy.load(tmp_path / "all", as_reviewer=True).problems == []
    work(db, only=FACT_WORKERS)
    assert copy.facts() == repo.facts() != []

    barred = write_folder(tmp_path / "barred", retractions=[{"kind": "document", "target": "marker-d", "reason": "x"}])
    write_folder(barred, merges=[{"entity_id": "marker-c", "other_id": "oslo"}])
    assert repo.load(barred, as_reviewer=True).refused == 2
    assert len(hidden.facts()) == 2


def test_an_export_is_one_snapshot_and_destroys_nothing(cli, db, repo, tmp_path):
    class Meanwhile(Progress):
        def __init__(self, act):
            super().__init__()
            self.update = lambda _: act()

        is_due = True

    def fail():
        raise OSError(28, "No space left on device")

    with pytest.raises(NotFound, match="holds nothing"):
        repo.export(tmp_path / "out")
    say(repo, ACME, HQ, "oslo")
    with pytest.raises(InvalidInput, match="No space"):
        repo.export(tmp_path / "out", progress=Meanwhile(fail))
    assert list(tmp_path.iterdir()) == []
    report = repo.export(tmp_path / "out", progress=Meanwhile(lambda: say(repo, ACME, HQ, "late")))
    assert (report.counts["claims"], len(states(db))) == (1, 2)

    with pytest.raises(InvalidInput, match="File exists"):
        repo.export(tmp_path / "a.ttl", progress=Meanwhile(lambda: (tmp_path / "a.ttl").write_text("mine")))
    for taken in ("a.ttl", "out"):
        assert "overwrites nothing" in cli("export", tmp_path / taken, code=1).stderr
    assert (tmp_path / "a.ttl").read_text() == "mine"
    assert "--format" in cli("export", tmp_path / "a.xlsx", code=1).stderr

    assert "all the tenant's scopes" in cli("export", tmp_path / "all").stderr
    assert "all the tenant's scopes" not in cli("export", tmp_path / "some", "--scope", "default").stderr

    cli("load", tmp_path / "out", "--tenant", "copy")
    (tmp_path / "out" / "claims.jsonl").write_text("")
    assert "shorter" in cli("load", tmp_path / "out", "--tenant", "copy", code=1).stderr


def test_other_programs_read_the_other_formats(cli, db, repo, tmp_path):
    repo.add_document(ODD, "Before.", source_id=ODD, published_at="2020")
    repo.accept(say(repo, ODD, ODD, value=ODD, document=ODD, source=ODD, valid_from="2021"))
    say(repo, ODD, "OWNS", "..", description="\x07")
    say(repo, "..", "OWES", value=-5)
    repo.add_entities([{"entity_id": "..", "name": "Dots\x07"}])
    work(db, only=FACT_WORKERS)
    for name in FILES:
        cli("export", tmp_path / name, *(["--base-iri", "https://example.org/"] if name in FILES[1:3] else []))

    graph = rdflib.Graph().parse(tmp_path / "all.ttl")
    assert isomorphic(graph, rdflib.Graph().parse(tmp_path / "all.jsonld", format="json-ld"))
    query = """select ?quote ?source ?earlier {
        ?fact a ledger:Fact; ledger:value ?value; prov:wasDerivedFrom/prov:wasDerivedFrom ?span .
        ?span prov:value ?quote; prov:wasQuotedFrom ?revision .
        ?revision prov:wasRevisionOf ?earlier; prov:specializationOf/prov:wasAttributedTo/rdfs:label ?source
    }"""
    [(quote, source, _)] = graph.query(query, initBindings={"value": rdflib.Literal(ODD)})
    assert (str(quote), str(source)) == (f"{ODD} {ODD} {ODD}.", ODD)
    assert {each.toPython() for each in graph.objects(None, TERM.value)} == {ODD, -5}
    linked = {each for each in graph.objects() if each.startswith("https://example.org/")}
    assert linked <= set(graph.subjects())
    assert all(term in PROV for term in {*graph.predicates(), *graph.objects()} if term.startswith(str(PROV)))
    document = ProvDocument.deserialize(str(tmp_path / "all.ttl"), format="rdf", rdf_format="turtle")
    assert len(list(document.get_records(ProvAgent))) == 4
    assert len(list(document.get_records(ProvDerivation))) >= 6

    root = ElementTree.parse(tmp_path / "all.graphml").getroot()
    labels = {each.get("id"): each.findtext("{*}data[@key='node.label']") for each in root.findall(".//{*}node")}
    edges = {
        (labels[each.get("source")], each.findtext("{*}data[@key='edge.label']"), labels[each.get("target")])
        for each in root.findall(".//{*}edge")
    }
    assert edges == {(ODD, ODD, ODD), (ODD, "OWNS", "Dots\ufffd"), ("Dots\ufffd", "OWES", "-5")}

    assert cli("export", tmp_path / "claims.csv", "--rows", "claims", "--json").rows[0]["claims"] == 3
    for name in ("all.csv", "claims.csv"):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            rows = {(row["subject_id"], row["value"], row["value_type"]) for row in csv.DictReader(file)}
        assert rows == {(f"'{ODD}", f"'{ODD}", "text"), (f"'{ODD}", "", ""), ("..", "-5", "number")}
    assert json.loads((tmp_path / "all" / "export.json").read_text())["needs_reviewer"] == ["reviews"]


@pytest.mark.parametrize("format", ["folder", "turtle", "graphml", "csv"])
def test_a_login_that_row_level_security_passes_over_exports_only_its_scopes(cluster, database, db, tmp_path, format):
    repo = db.repository("default", ALL_SCOPES)
    say(repo, ACME, HQ, "qqopen", scopes=["public"])
    say(repo, ACME, "OWNS", "qqhidden", scopes=["secret"])
    work(db)
    with Ledger.connect(cluster.url(database, "postgres"), WordEmbedder()) as owner:
        owner.repository("default", ["public"]).export(tmp_path / "out", format=format)
    written = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert ("qqopen" in written, "qqhidden" in written) == (True, False)


@pytest.mark.long
def test_the_owner_and_a_superuser_export_the_same_as_a_service(model, cluster, database, db, tmp_path):
    """Only the service is under row-level security."""
    script_for_fill(model)
    fill(db, "default", "public", "open")
    fill(db, "default", "secret", HIDDEN)
    fill(db, "other", "public", HIDDEN)
    repo = db.repository("default", ALL_SCOPES)
    repo.set_weight(f"{HIDDEN}-source", 0.3), repo.retract(source=f"{HIDDEN}-source", reason="false")
    repo.merge(f"{HIDDEN}-1", f"{HIDDEN}-2"), repo.keep_apart(ACME, f"{HIDDEN}-old")
    work(db)

    def exports(user, options=""):
        folder = tmp_path / f"{user}-{bool(options)}"
        folder.mkdir()
        with Ledger.connect(make_conninfo(cluster.url(database, user), options=options), WordEmbedder()) as theirs:
            public = theirs.repository("default", ["public"])
            for name in FILES:
                public.export(folder / name)
            public.export(folder / "claims.csv", rows="claims")
        (folder / "all" / "export.json").unlink()  # It has the time.
        return {path.name: everything_in(path) for path in folder.iterdir()}

    expected = exports(databases.OPERATOR)
    assert [name for name, text in expected.items() if HIDDEN in text or "open" not in text] == []
    assert exports("postgres") == expected
    assert exports("postgres", "-c role=ledger_owner") == expected


def test_every_function_of_an_export_is_inlined_and_so_streams(superuser):
    if superuser.execute("select ledger_data.is_distributed()").fetchone() == (True,):
        pytest.skip("On Citus the coordinator collects a function's rows.")
    names = [path.stem for path in (ROOT / "sql" / "4_functions" / "export").iterdir()]
    functions = superuser.execute("select proname, pronargs from pg_proc where proname = any(%s)", [names]).fetchall()
    assert len(functions) == len(names)
    for name, arguments in functions:
        call = f"select f.* from ledger_data.present() r, ledger_data.{name}(r{', null' * (arguments - 1)}) f"
        plan = str(superuser.execute(f"explain {call}").fetchall())
        assert set(re.findall(r"Function Scan on (\w+)", plan)).isdisjoint(names), name
