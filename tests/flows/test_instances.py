"""Persistent messages, from an interface to the ledger."""

import threading
import time

import pytest

from ledger import InvalidInput, Ledger, NotFound, PermissionDenied
from ledger.flows import File
from tests.support.common import WordEmbedder, dump, say, values, work, working
from tests.support.flows import claims, text
from tests.support.processes import eventually
from tests.support.scripted_model import NOTHING, Raw, approve, last_message, reader

CLAIM = {"subject_id": "org:acme", "predicate": "MAKES", "value": "anvils", "extractor_version": "1"}


class Forbidden(WordEmbedder):
    def embed(self, texts):
        raise AssertionError("Only the embeddings processor may embed.")


def story(word, count):
    return " ".join(f"{word}{n} makes {word}ware{n}. That is all there is to say about it here." for n in range(count))


def test_two_instances_share_one_embeddings_processor_and_nothing_crosses(db, endpoints, monkeypatch):
    models, sizes = {"alpha": endpoints(), "beta": endpoints()}, {"alpha": 80, "beta": 400}
    flows = {}
    # Each model's first call waits for the other's, so both instances are at work at once.
    together = threading.Barrier(2)
    for name, model in models.items():
        monkeypatch.setenv(f"KEY_{name.upper()}", f"key of {name}")
        given = {"chunk": sizes[name], "model": f"{name}-llm", "url": model.url, "key": f"env:KEY_{name.upper()}"}
        flows[name] = db.flows.start("standard-rag", f"{name}-flow", given, tenant=name, scopes=["staff"])
        model.script["extract"] = lambda body, name=name: (
            f"{name}0 " in last_message(body) and together.wait(60),
            reader(body),
        )[1]
    say(db.repository("alpha", ["board"]), "alpha3", "makes", value="secretware")
    shared = WordEmbedder()
    with (
        Ledger.connect(db.url, shared) as embedding,
        Ledger.connect(db.url, Forbidden()) as others,
        working(embedding, only=["embeddings"]),
        working(others, without=["embeddings"]),
    ):
        for name, flow in flows.items():
            flow.send("document-load", text("same-name", story(name, 6)))
        eventually(lambda: all(len(db.repository(name, ["staff"]).facts()) == 6 for name in flows) and not db.queues())
        for name in flows:
            db.repository(name, ["staff"]).wait("vectors", timeout=100)
        answers = {
            name: flow.call("graph-rag", {"question": f"Who makes {name}ware3?"}) for name, flow in flows.items()
        }

    for name, other in (("alpha", "beta"), ("beta", "alpha")):
        answer = answers[name]
        assert answer["status"] == "answered"
        assert f"{name}3 makes {name}ware3." in [each["quote"] for each in answer["citations"]]
        assert all(
            story(name, 6)[each["span_start"] : each["span_end"]] == each["quote"] for each in answer["citations"]
        )
        assert other not in repr([answer, models[name].requests])
        assert "secretware" not in repr([answer, models[name].requests])
        assert {(each["model"], each["authorization"]) for each in models[name].requests} == {
            (f"{name}-llm", f"Bearer key of {name}")
        }
        made = [each for each in claims(db, name) if each["flow_id"]]
        assert [(each["flow_id"], each["flow_template"], each["flow_version"]) for each in made] == [
            (f"{name}-flow", "standard-rag", 1)
        ] * 6
        assert {tuple(each["policy_scope"]) for each in made} == {("staff",)}
        assert f"Who makes {name}ware3?" in shared.seen
        assert any(f"{name}ware5." in each and "That is all" in each for each in shared.seen)
        longest = db.sql(
            "select max(span_end - span_start) from ledger.chunks where document_id = 'same-name'", tenant=name
        )
        assert sizes[name] / 2 < longest[0]["max"] <= sizes[name]


def test_ingest_belongs_to_no_instance(model, db, repo, tmp_path):
    model.script.update(extract=reader, glean=NOTHING, check=approve)
    (tmp_path / "a.txt").write_text("Acme makes anvils.")
    repo.ingest(tmp_path)
    assert {"chunker", "kg-extract-relationships"} <= set(work(db).records)
    assert [(each["flow_id"], each["flow_template"], each["flow_version"]) for each in claims(db)] == [
        ("default", None, None)
    ]


def test_files_are_decoded_as_ingest_reads_them(cli, db, tmp_path):
    (tmp_path / "note.md").write_text("# Anvils\nAcme makes anvils.")
    (tmp_path / "rows.csv").write_text("id;text\n1;Beta owns mills.\n2;Gamma owns ships.\n")
    (tmp_path / "picture.png").write_bytes(b"x")
    db.repository("ingested", ["default"]).ingest(tmp_path, source_id="drive")
    cli("flow", "start", "standard-rag", "one")
    assert (
        "passed over" in cli("flow", "send", "one", "document-load", tmp_path, "--source", "drive", "--no-wait").stderr
    )
    assert "no model is configured" in work(db).skipped[0]
    query = "select document_id, source_id, title, uri, current_revision from ledger.documents order by 1"
    assert len(db.sql(query)) == 3
    assert db.sql(query) == db.sql(query, tenant="ingested")


def test_a_file_that_cannot_be_read_fails_alone_until_it_is_discarded(db, tmp_path):
    flow = db.flows.start("standard-rag", "one")
    (tmp_path / "bad.pdf").write_bytes(b"not a PDF")
    flow.send("document-load", [File.read(tmp_path / "bad.pdf", root=tmp_path), *text("good", "Acme makes anvils.")])
    [failure] = db.work().failures
    assert "pdf-decoder of one in tenant default: bad.pdf: it is damaged" in failure
    assert [each["document_id"] for each in db.sql("select * from ledger.documents")] == ["good"]
    assert "ledger flow discard one" in db.status().problems[0]
    assert flow.discard() == 1
    assert db.status().healthy


def test_claims_and_entities_are_written_with_the_rights_of_the_instance(db, cluster, database):
    db.repository("default", ["board"]).add_document("minutes", "Acme makes anvils.", source_id="board")
    flow = db.flows.start("standard-rag", "one", scopes=["staff"])
    flow.send("document-load", text("note", "Acme makes anvils."))
    sent = [{**CLAIM, "source_document_id": name, "quote": "makes anvils"} for name in ("minutes", "note", "note")]
    flow.send("triples-store", [*sent, {**sent[1], "value": "tongs", "state": "accepted"}])
    flow.send("entity-contexts-load", [{"entity_id": "org:acme", "name": name} for name in ("Acme", "Acme Ltd")])
    cluster.run(f"create role flows_{database} login in role ledger_worker")
    with Ledger.connect(cluster.url(database, f"flows_{database}"), WordEmbedder()) as as_worker:
        [failure] = as_worker.work(without=["kg-extract-relationships"]).failures
        with pytest.raises(PermissionDenied):
            as_worker.flows.start("standard-rag", "two")
    assert "triples-write of one" in failure
    assert [(each["source_document_id"], each["policy_scope"], each["flow_id"]) for each in claims(db)] == [
        ("note", ["staff"], "one")
    ]
    assert [each.jobs for each in db.queues() if each.queue == "triples-write"] == [2]
    assert db.repository("default", ["staff"]).names(["org:acme"]) == {"org:acme": "Acme Ltd"}


def test_a_malformed_message_sends_none_and_others_instances_are_not_found(db):
    flow = db.flows.start("standard-rag", "one", tenant="a", scopes=["staff", "board"])
    with pytest.raises(InvalidInput, match="Message 2: name: its type is not one of"):
        flow.send("document-load", [*text("fine", "Fine."), {"name": "a.exe", "base64": "eA=="}])
    assert db.queues() == []
    with pytest.raises(NotFound, match="did you mean document-load"):
        flow.send("documents-load", [])
    for asker in ({"tenant": "b"}, {"tenant": "a", "scopes": ["staff"]}):
        with pytest.raises(NotFound):
            db.flows.get("one", **asker)
    assert db.flows.get("one", tenant="a", scopes=["staff", "board", "more"]).tenant == "a"


def test_messages_wait_for_a_stopped_instance_or_a_missing_secret(db, repo, endpoints, standard, monkeypatch):
    model = endpoints()
    standard["flow"]["kg-extract-relationships:{id}"]["output"] = standard["interfaces"]["triples-store"]
    db.flows.add("wired", standard)
    flow = db.flows.start("wired", "one", {"url": model.url, "model": "m", "key": "env:LATE_KEY"})
    flow.send("document-load", text("a", "Acme makes anvils."))
    flow.stop()
    assert "the instance is stopped" in work(db).skipped[0]
    assert db.sql("select * from ledger.documents") == []
    db.flows.start("wired", "one")
    assert "LATE_KEY is not set" in work(db).skipped[0]
    monkeypatch.setenv("LATE_KEY", "hush")
    assert work(db).records["triples-write"] == 1
    assert (values(repo.facts()), len(claims(db)), db.queues()) == (["anvils"], 1, [])


def test_no_key_is_stored_printed_or_sent_to_another_endpoint(cli, cluster, database, model, endpoints, monkeypatch):
    monkeypatch.setenv("LEDGER_MODEL_API_KEY", "qqours")
    monkeypatch.setenv("THEIR_KEY", "qqtheirs")
    keyed, keyless = endpoints(), endpoints()
    keyed.script["extract"] = lambda body: Raw(f"Incorrect key: {body['authorization']}", status=401)
    for name, endpoint, more in (("keyed", keyed, ["--param=key=env:THEIR_KEY"]), ("keyless", keyless, [])):
        cli("flow", "start", "standard-rag", name, f"--param=url={endpoint.url}", "--param=model=m", *more)
        cli("flow", "send", name, "document-load", f'{{"name": "{name}", "text": "Acme makes anvils."}}', "--no-wait")
    printed = [
        cli("work", "--until-idle", "--without=embeddings", "--without=describe", code=1).output,
        cli("status", code=1).output,
        cli("flow", "show", "keyed").output,
    ]
    assert "Incorrect key: Bearer [the key]" in printed[1]
    assert "env:THEIR_KEY" in printed[2]
    assert "qqtheirs" not in "".join(printed) + dump(cluster, database)
    assert {each["authorization"] for each in keyless.requests} == {"Bearer none"}
    assert model.requests == []


def test_erasure_takes_the_messages_that_quote_the_document(db, repo, cluster, database):
    repo.add_document("note", "Acme makes qqmarker.", source_id="wiki")
    flow = db.flows.start("standard-rag", "one")
    quoting = [{**CLAIM, "source_document_id": "note", "quote": "makes qqmarker"}]
    flow.send("triples-store", quoting)
    flow.send("document-load", [*text("note", "Acme makes more qqmarker."), *text("other", "Beta owns qqkept.")])
    repo.erase(document="note")
    with pytest.raises(InvalidInput, match="was erased"):
        flow.send("triples-store", quoting)
    left = dump(cluster, database)
    assert ("qqmarker" in left, "qqkept" in left) == (False, True)
    db.erase_tenant("default")
    assert ("qqkept" in dump(cluster, database), db.flows.instances()) == (False, [])


def test_a_busy_instance_does_not_starve_another_of_its_tenant(db, endpoints):
    model, order = endpoints(), []
    model.script["extract"] = lambda body: (order.append("quiet" in last_message(body)), time.sleep(0.02), NOTHING)[2]
    for name, count in (("busy", 40), ("quiet", 2)):
        flow = db.flows.start("standard-rag", name, {"url": model.url, "model": "m", "chunk": 80, "gleanings": 0})
        flow.send("document-load", text(name, story(name, count)))
        work(db, only=["pdf-decoder", "chunker"])
    work(db, only=["kg-extract-relationships"])
    assert len(order) > 40
    assert sum(order[:12]) == sum(order) >= 2


def test_an_instance_does_not_cut_away_the_chunks_that_another_has_to_read(db, endpoints):
    models = {80: endpoints(), 400: endpoints()}
    for size, model in models.items():
        flow = db.flows.start("standard-rag", f"size-{size}", {"url": model.url, "model": f"m{size}", "chunk": size})
        flow.send("document-load", text("same", story("acme", 3)))
        report = db.work(only=["pdf-decoder", "chunker"])
    assert "size-80 has still to read" in report.failures[0]
    work(db, only=["kg-extract-relationships"])
    db.retry()
    work(db, only=["chunker", "kg-extract-relationships"])
    assert sorted(each["flow_id"] for each in claims(db)) == ["size-400"] * 3 + ["size-80"] * 3
