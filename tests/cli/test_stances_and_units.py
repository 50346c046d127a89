"""Stances, units, groups and contests, from each way in to each way out."""

import csv
import json
from xml.etree import ElementTree

import pytest
import rdflib

from ledger import ALL_SCOPES, NotFound
from ledger.flows import StoredClaim
from tests.support.common import ACME, HQ, ROOT, disputed, say, work

FACT_WORKERS = ["validate", "promote"]
TERM = rdflib.Namespace("urn:claim-ledger:term:")


def cells(text):
    return [[cell.strip() for cell in line.split("  ") if cell] for line in text.splitlines()]


def said(db, tenant="default"):
    rows = db.sql("select coalesce(object_id, value::text), unit, stance from ledger.claims", tenant=tenant)
    return {tuple(row.values()) for row in rows}


def test_tables_and_events_carry_them(cli, db, repo, tmp_path):
    (tmp_path / "sources.csv").write_text("source_id,weight,Group\nwire,0.7,agency\npaper,,agency\n")
    table = tmp_path / "facts.csv"
    header = "subject,predicate,object,value,Currency,stance\n"
    table.write_text(f"{header}a,OWES,,5,USD,\n")
    cli("load", tmp_path / "sources.csv"), cli("load", table, "--column", "Currency=unit")
    [first] = repo.claims_page().items
    repo.retract(claim=first.claim_id, reason="false")
    # Neither repeats the retracted claim.
    table.write_text(f"{header}a,OWES,,5,JPY,\na,OWES,,5,USD,Denied\na,OWNS,b,,,former\n")
    assert "facts.csv:4: stance" in cli("load", table, "--column", "Currency=unit", code=1).stderr
    claim = {"subject_id": "a", "predicate": "WEIGHS", "value": 7, "unit": "kg", "stance": "denied", "pointer": ""}
    event = {"event_id": "e", "source_id": "scale", "time": "2020", "payload": 7, "claims": [claim]}
    (tmp_path / "events.jsonl").write_text(json.dumps(event))
    cli("load", tmp_path / "events.jsonl")
    assert said(db) == {("5", "USD", "holds"), ("5", "JPY", "holds"), ("5", "USD", "denied"), ("7", "kg", "denied")}

    assert "in the group agency" in cli("set-weight", "scale", 0.5, "--group", "agency").stdout
    assert "in no group" in cli("set-weight", "wire", 0.7, "--group", "wire").stdout
    grouped = db.sql("select source_id from ledger.sources where source_group = 'agency' order by 1")
    assert [row["source_id"] for row in grouped] == ["paper", "scale"]


def test_a_flows_message_carries_them(db, repo):
    say(repo, "a", "OWES", value=5, unit="USD", stance="denied")
    [row] = db.sql("select body from ledger_data.read_messages('', array(select record_no from ledger_data.claims))")
    message = StoredClaim.of(row["body"])
    assert (message.unit, message.stance) == ("USD", "denied")


@pytest.mark.core
def test_exports_carry_them(db, repo, tmp_path):
    disputed(db, repo)
    for name in ("out", "all.ttl", "all.graphml", "all.csv"):
        repo.export(tmp_path / name)
    repo.export(tmp_path / "claims.csv", rows="claims")

    copy = db.repository("copy", ALL_SCOPES)
    assert copy.load(tmp_path / "out").problems == []
    work(db, only=FACT_WORKERS)
    assert (copy.facts(), said(db, "copy")) == (repo.facts(), said(db))
    assert {each.witness for each in copy.why(ACME, "REVENUE")[0].evidence} == {"state"}
    assert repo.load(tmp_path / "out").created == 0

    graph = rdflib.Graph().parse(tmp_path / "all.ttl")
    asserted = {str(graph.value(each, TERM.stance)) for each in graph.subjects(rdflib.RDF.type, TERM.Claim)}
    assert (asserted, len(set(graph.subjects(rdflib.RDF.type, TERM.Denial)))) == ({"holds", "began"}, 3)
    [revenue] = graph.query("select ?unit { ?f a ledger:Fact; ledger:unit ?unit; ledger:isContested true }")
    assert (str(revenue.unit), set(map(str, graph.objects(None, TERM.group)))) == ("USD", {"state"})

    root = ElementTree.parse(tmp_path / "all.graphml").getroot()
    labels = {each.text for each in root.findall(".//{*}data[@key='node.label']")}
    assert ("5 USD" in labels, "org:bolt" in labels) == (True, False)
    assert {each.text for each in root.findall(".//{*}data[@key='edge.is_contested']")} == {"true", "false"}

    def rows(name, *columns):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            return {tuple(row[each] for each in columns) for row in csv.DictReader(file)}

    assert ("5", "USD", "true") in rows("all.csv", "value", "unit", "is_contested")
    assert {("denied", "org:bolt", ""), ("holds", "", "JPY")} < rows("claims.csv", "stance", "object_id", "unit")


def test_an_export_gives_only_the_observation_times_that_writers_gave(db, repo, tmp_path):
    repo.add_document("d", "a IS b.", source_id="registry", published_at="2020")
    claim = {"subject_id": "a", "predicate": "IS", "object_id": "b", "source_document_id": "d", "quote": "a IS b."}
    repo.append(
        [claim | {"extractor_version": "default"}, claim | {"extractor_version": "given", "observed_at": "2020"}]
    )
    repo.add_document("d", "a IS b.", source_id="registry", published_at="2010")
    repo.export(tmp_path / "out")
    rows = map(json.loads, (tmp_path / "out" / "claims.jsonl").read_text().splitlines())
    given = {row["extractor_version"]: row.get("observed_at") for row in rows}
    assert given == {"default": None, "given": "2020-01-01T00:00:00Z"}


def test_the_commands_show_them(cli, db, repo):
    disputed(db, repo)
    assert cells(cli("facts", ACME, "REVENUE").stdout)[1][2:] == ["5 USD", "-", "-", "0.9", "0.783", "yes"]
    more = "has more evidence (2.30 against 0.92)"
    assert cli("why", ACME, "REVENUE").stdout.splitlines()[:3] == [
        "org:acme REVENUE 5 USD: current, score 0.9 (support 0.9), belief 0.783, contested; "
        f"it beats 5 JPY because it {more}",
        f"  rival 5 JPY: conflict, score 0.6 (support 0.6); it loses to 5 USD, which {more}",
        "  claims that it is 5 USD:",
    ]
    assert cli("why", ACME, "OWNS").stdout.startswith("org:acme OWNS not org:bolt: upheld")
    assert cells(cli("history", ACME, "OWNS").stdout)[1][1] == "not org:bolt"
    terms = [
        ["active", "2018-01-01", "2020-01-01"],
        ["suspended", "2020-01-01", "2021-01-01"],
        ["active", "2021-01-01", "-"],
    ]
    assert [row[1:4] for row in cells(cli("history", ACME, "STATUS").stdout)[1:]] == terms
    timeline = repo.query("timeline", {"entity_id": ACME, "predicate": "STATUS"}).rows
    assert [row["valid_from"].year for row in timeline] == [2018, 2020, 2021]
    assert ["5 USD", "0.9", "5 JPY"] in [
        row[3:6] for row in cells(cli("retract", "--source", "registry", "--dry-run").stdout)
    ]
    assert [row[-1] for row in cells(cli("neighbours", ACME).stdout) if row[1] == HQ] == ["yes"]
    assert "Fact rules: version 2" in cli("status").stdout


@pytest.mark.needs_age
def test_the_graph_search_and_answers_carry_them(db, repo):
    disputed(db, repo)
    work(db)

    def cypher(query):
        return [tuple(row.values()) for row in db.cypher(query)]

    owns = "MATCH (:Fact {predicate: 'OWNS'})-[:%s]->(v) RETURN v.is_denial AS denies"
    assert (cypher(owns % "HAS_VERSION"), cypher(owns % "LATEST")) == ([(True,)], [])
    edges = cypher("MATCH (:Entity)-[e]->(o:Entity) RETURN o.id AS id, e.is_contested AS contested ORDER BY o.id")
    assert edges == [("active", False), ("oslo", True)]
    db.add_template("profile", (ROOT / "examples" / "templates" / "entity_profile.cypher").read_text(), "Facts.")
    for intent in ("profile", "entity_profile"):
        rows = repo.query(intent, {"entity_id": ACME}).rows
        assert [(row["unit"], row["is_contested"]) for row in rows] == [(None, True), ("USD", True), (None, False)]
    [denial] = repo.query("timeline", {"entity_id": ACME, "predicate": "OWNS"}).rows
    assert denial["is_denial"]

    assert repo.search("USD").facts[0].unit == "USD"
    for mode in ("local", "global"):
        evidence = [each.text for each in repo.ask("What revenue has acme, and owns it bolt?", mode=mode).evidence]
        assert any(each.endswith("org:acme revenue 5 USD (contested).") for each in evidence), evidence
        assert not any("owns org:bolt" in each for each in evidence)


@pytest.mark.core
def test_extractors_are_compared_on_windows_stances_and_units(cli, db, repo):
    differences = {"SAME": {}, "WINDOW": {"valid_to": "2020"}, "STANCE": {"stance": "denied"}, "UNIT": {"unit": "kg"}}
    for predicate, difference in differences.items():
        say(repo, "a", predicate, value=1, document=predicate, extractor_version="1")
        say(repo, "a", predicate, value=1, document=predicate, extractor_version="2", **difference)
    found = [(row.predicate, row.found_by) for row in repo.compare_extractors("1", "2")]
    assert found == [
        ("SAME", "both"),
        *((name, by) for name in ("STANCE", "UNIT", "WINDOW") for by in ("first", "second")),
    ]
    assert {row.found_by for row in repo.compare_extractors("2", "2")} == {"both"}
    assert [row[4] for row in cells(cli("compare-extractors", 1, 2).stdout)[2:6]] == ["1", "not 1", "1", "1 kg"]

    say(db.repository("default", ["secret"]), "a", "IS", "b", extractor_version="hidden")
    for unknown in ("hidden", "missing"):
        for pair in (("1", unknown), (unknown, "1")):
            with pytest.raises(NotFound, match=f"^There is no extractor version '{unknown}' in tenant default within"):
                repo.compare_extractors(*pair)
