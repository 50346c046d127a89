"""A file that is written for others holds what it is about, within the scopes that were chosen for it."""

import pytest

from ledger import ALL_SCOPES
from tests.report.test_report import data_in
from tests.support.common import ACME, HQ, one_at_a_time, say, work
from tests.support.scripted_model import NOTHING, approve, relation

pytestmark = pytest.mark.citus

OTHER = "qqother"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.html"


def words_in(path):
    return sorted(words for text in data_in(path)["texts"] for _, words in text["pieces"])


def claim(document, quote, **said):
    said = {"predicate": HQ, "object_id": "oslo", **said}
    return {"subject_id": ACME, "source_document_id": document, "quote": quote, "extractor_version": "test", **said}


def test_a_report_on_one_client_holds_nothing_of_the_others(db, repo, tmp_path, path):
    rows = [
        f"{OTHER}-1,OWES,,7",
        f"{ACME},OWES,,5",
        f"firm,SERVES,{OTHER}-1,",
        f"firm,SERVES,{ACME},",
        f"{OTHER},OWES,,9",
    ]
    (tmp_path / "clients.csv").write_text("\n".join(["subject,predicate,object,value", *rows]))
    assert repo.load(tmp_path / "clients.csv").problems == []
    details = {"title": f"Acme and {OTHER}", "uri": f"file:///{OTHER}", "metadata": {OTHER: OTHER}}
    repo.add_document("memo", f"{OTHER} left. Acme is still in Oslo today. {OTHER} is late.", source_id="a", **details)
    repo.append([claim("memo", "in Oslo")])
    paid = {"subject_id": ACME, "predicate": "PAID", "value": 3, "pointer": "/acme"}
    repo.record_event("run", source_id="bank", time="2024", payload={"acme": 3, OTHER: 4}, claims=[paid])
    work(db)

    repo.report(path, entity=ACME)
    assert OTHER not in path.read_text(encoding="utf-8")
    assert words_in(path) == ["3", "Acme is still in Oslo today.", rows[3], rows[1]]
    assert data_in(path)["notes"] == ["Left out: all but the quoted sentences and rows, in 3 of the texts."]

    repo.report(path, entity=ACME, whole_texts=True)
    assert (tmp_path / "clients.csv").read_text() in words_in(path)
    assert (details["title"] in [each["title"] for each in data_in(path)["texts"]], data_in(path)["notes"]) == (
        True,
        [],
    )


def test_a_report_on_a_document_holds_only_its_current_text_whole(db, repo, path):
    one_at_a_time(repo)
    repo.add_document("filing", f"Acme is in Oslo. {OTHER} was deleted.", source_id="a", published_at="2020")
    repo.add_document("rival", f"Acme is in Bern. {OTHER} too.", source_id="b", title=OTHER)
    repo.append([claim("filing", "in Oslo"), claim("rival", "in Bern", object_id="bern")])
    repo.add_document("filing", "Acme is in Oslo. It is well.", source_id="a", title="Filing", published_at="2021")
    work(db)
    repo.report(path, document="filing")
    assert OTHER not in path.read_text(encoding="utf-8")
    assert words_in(path) == ["Acme is in Bern.", "Acme is in Oslo.", "Acme is in Oslo. It is well."]
    assert "<h1>Filing</h1>" in path.read_text(encoding="utf-8")


def test_a_report_on_the_tenant_leaves_out_what_no_standing_claim_quotes(repo, path):
    repo.add_document("memo", f"Acme is in Oslo. It is in {OTHER}. The PIN is {OTHER}.", source_id="a", title="Memo")
    _, wrong = repo.append([claim("memo", "in Oslo"), claim("memo", f"in {OTHER}", object_id=OTHER)])
    repo.retract(claim=wrong.id, reason="wrong")
    repo.report(path)
    assert OTHER not in path.read_text(encoding="utf-8")
    assert [each["title"] for each in data_in(path)["texts"]] == ["Memo"]


def test_a_claim_with_no_quote_does_not_bring_its_whole_chunk(model, db, repo, tmp_path, path):
    invented = {**NOTHING, "relations": [relation("Acme makes anvils", "Acme", "makes", "anvils")]}
    model.script.update(extract=invented, glean=NOTHING, check=approve)
    (tmp_path / "list.txt").write_text(text := f"Acme and {OTHER} are clients.")
    repo.ingest(tmp_path / "list.txt", root=tmp_path)
    repo.append([claim("list.txt", text, qualifiers={"evidence": "chunk-wide"})])
    work(db)
    repo.report(path)
    assert (data_in(path)["claims"], words_in(path)) == (2, [])
    repo.report(path, whole_texts=True)
    assert words_in(path) == [text]


@pytest.mark.parametrize("hidden", ["document", "claim", "name"])
def test_a_command_must_be_told_which_of_several_sets_of_scopes(cli, db, repo, tmp_path, hidden):
    commands = {"html": "report", "csv": "export", "graphml": "export"}

    def written(suffix, name, *options):
        cli(commands[suffix], tmp_path / f"{name}.{suffix}", *options)
        return (tmp_path / f"{name}.{suffix}").read_text(encoding="utf-8")

    say(repo, ACME, HQ, "oslo", document="open")
    work(db)
    for suffix in commands:
        assert "oslo" in written(suffix, "one"), suffix
    everything, secret = db.repository("default", ALL_SCOPES), {"policy_scope": ["deals"]}
    if hidden == "document":
        say(everything, ACME, "BUYS", OTHER, scopes=["deals"])
    elif hidden == "claim":
        everything.append([claim("open", "oslo", object_id=OTHER, **secret)])
    else:
        everything.add_entities([{"entity_id": ACME, "name": OTHER, **secret}])
    work(db)

    for suffix, command in commands.items():
        refusal = cli(command, tmp_path / f"unasked.{suffix}", code=2).stderr
        assert ("deals" in refusal, "--all-scopes" in refusal, list(tmp_path.glob("unasked*"))) == (True, True, [])
        assert OTHER not in written(suffix, "some", "--scope", "default"), suffix
        assert OTHER in written(suffix, "all", "--all-scopes"), suffix
        assert "not both" in cli(command, tmp_path / f"x.{suffix}", "--all-scopes", "--scope", "deals", code=2).stderr
    assert repo.scope_sets() == [["default"]]


def test_a_folder_is_a_whole_copy_that_keeps_each_records_scopes(cli, db, repo, tmp_path):
    say(repo, ACME, HQ, "oslo")
    say(db.repository("default", ["deals"]), ACME, "BUYS", OTHER)
    assert "all the tenant's scopes" in cli("export", tmp_path / "copy").stderr
    cli("load", tmp_path / "copy", "--tenant", "copy")
    assert db.repository("copy", ALL_SCOPES).scope_sets() == [["deals"], ["default"]]
