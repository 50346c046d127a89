"""The routes, called as a service would."""

from decimal import Decimal

import psycopg
import pytest
import sqlalchemy

from ledger.db import database
from ledger.records import exact

TEXT = "Acme moved its head office to Singapore. It has 0.12345678901234567890123 of the market."
SAID = {"subject_id": "org:acme", "source_document_id": "d", "extractor_version": "v1"}
OFFICE = SAID | {"claim_id": "office", "predicate": "HQ", "object_id": "place:sg", "quote": "to Singapore"}


def ok(response):
    assert response.status_code == 200, response.text
    return exact.loads(response.content)


@pytest.mark.core
def test_a_service_writes_reads_decides_and_follows_the_feed(served, db):
    client = served.client(name="Ann Ó")
    assert ok(client.get("/v1/whoami")) == {
        "name": "Ann Ó",
        "role": "reviewer",
        "tenant": "default",
        "scopes": ["default"],
    }
    ok(client.post("/v1/add_document", json={"document_id": "d", "text": TEXT, "source_id": "registry"}))
    share = SAID | {"predicate": "SHARE", "value": Decimal("0.12345678901234567890123"), "quote": "of the market"}
    records = [OFFICE, OFFICE | {"claim_id": "bad", "quotes": "x"}, share, 7]
    outcomes = ok(client.post("/v1/append", content=exact.dumps({"records": records})))
    assert [each["status"] for each in outcomes] == ["created", "refused", "created", "refused"]
    assert "did you mean quote" in outcomes[1]["reason"]
    db.work()

    facts = ok(client.get("/v1/facts", params={"subject": "org:acme"}))
    assert [each["object_id"] or each["value"] for each in facts] == ["place:sg", share["value"]]
    assert ok(client.post("/v1/facts", json={"subject": "org:acme"})) == facts
    first = ok(client.get("/v1/facts_page?limit=1"))
    second = ok(client.get("/v1/facts_page", params={"limit": 1, "after": first["next"]}))
    assert {each["predicate"] for each in first["items"] + second["items"]} == {"HQ", "SHARE"}
    assert second["next"] is None
    found = ok(client.get("/v1/search", params={"query": "head office", "sources": ["registry", "other"]}))
    assert found["passages"][0]["document_id"] == "d"
    assert not ok(client.get("/v1/search", params={"query": "head office", "metadata": '{"a": 1}'}))["passages"]
    assert ok(client.get("/v1/ask", params={"question": "Where is the head office of Acme?"}))["citations"]

    ok(client.post("/v1/reject", json={"claim_ids": "office", "reason": "misread"}))
    [why] = ok(client.get("/v1/why?subject=org:acme&predicate=HQ"))
    assert why["evidence"][0]["decisions"][-1]["actor"] == "Ann Ó"
    feed = ok(client.get("/v1/feed?limit=2"))
    assert ok(client.get("/v1/feed", params={"after": feed[0]["position"], "limit": 1})) == feed[1:]


def test_a_bad_request_is_told_its_cause(served):
    client = served.client()
    for method, address, body, status, words in [
        ("GET", "/v1/facts?subjct=a", None, 400, "did you mean subject"),
        ("GET", "/v1/facts?subject=a&subject=b", None, 400, "subject: it is given twice"),
        ("GET", "/v1/facts?subject=a%00", None, 400, "NUL"),
        ("GET", "/v1/facts?valid_at=soon", None, 400, "valid_at: 'soon' is not an ISO date"),
        ("GET", "/v1/facts?tenant=other", None, 400, "tenant: no such field"),
        ("GET", "/v1/facts_page?limit=1001", None, 400, "limit: it must be less than or equal to 1000"),
        ("GET", "/v1/why", None, 400, "subject: it is required"),
        ("GET", "/v1/search?query=a&metadata={", None, 400, "metadata: it is not JSON"),
        ("GET", "/v1/weigh?apply=true", None, 400, "apply: no such field"),
        ("GET", "/v1/document?document_id=none", None, 404, "none"),
        ("GET", "/v1/facts?known_at=2999", None, 409, "2999"),
        ("GET", "/v1/nothing", None, 404, "/openapi.json"),
        ("GET", "/v1/retract?claim=a&reason=b", None, 405, "another method: POST"),
        ("GET", "/v1/facts/", None, 404, "/openapi.json"),
        ("GET", "/v1/facts", b'{"subject": "a"}', 400, "send a POST"),
        ("GET", "/v1/facts?subject=caf%E9", None, 400, "must be in UTF-8"),
        ("GET", "/v1/facts?known_at=2999-01-01T01:00:00+01:30", None, 409, "2998-12-31"),
        ("GET", "/v1/audit_pack?entity=a&checkpoint={}", None, 400, "checkpoint:"),
        ("POST", "/v1/retract?claim=a", b'{"reason": "b"}', 400, "none in the address"),
        ("POST", "/v1/append", b"[]", 400, "a JSON object with the fields records"),
        ("POST", "/v1/append", b'{"records": "\xff"}', 400, "body: it must be JSON in UTF-8"),
        ("POST", "/v1/append", b'{"\\ud800": 1}', 400, "surrogate"),
        ("POST", "/v1/append", b"[" * 100_000, 400, "nested deeper"),
        ("POST", "/v1/set_weight", b'{"source_id": "s", "weight": true}', 400, "weight: it must be a number"),
        ("POST", "/v1/accept", b'{"claim_ids": ["a"], "actor": "bob"}', 400, "actor: no such field"),
    ]:
        response = client.request(method, address, content=body)
        assert (response.status_code, words in response.json()["message"]) == (status, True), (address, response.text)


def test_a_decision_on_a_case_that_has_changed_is_a_conflict(served, repo):
    repo.add_document("d", TEXT, source_id="registry")
    repo.append([OFFICE])
    ann, bob = served.client(name="ann"), served.client(name="bob")
    seen = ok(ann.post("/v1/decide", json={"action": "accept", "claim_id": "office"}))["seen"]
    ok(bob.post("/v1/decide", json={"action": "reject", "claim_id": "office"}))
    late = ann.post("/v1/decide", json={"action": "undo", "claim_id": "office", "seen": seen})
    assert (late.status_code, late.json()["error"]) == (409, "Conflict")


def test_a_form_or_a_compressed_body_is_not_stored_as_a_file(served, repo):
    client = served.client()
    form = client.post("/v1/add_file?name=a.txt", files={"file": ("a.txt", "Text.")})
    packed = client.post("/v1/add_file?name=a.txt", content=b"Text.", headers={"Content-Encoding": "gzip"})
    assert [each.json().get("field") for each in (form, packed)] == ["Content-Type", "Content-Encoding"]
    assert repo.documents().items == []


def test_a_database_that_is_away_is_not_named_to_callers(served, db, monkeypatch):
    client = served.client()

    def away(_):
        refused = psycopg.OperationalError('connection to server at "db.internal" failed')
        with database.translated_errors():
            raise sqlalchemy.exc.OperationalError(None, None, refused)

    monkeypatch.setattr(db, "check_token", away)
    response = client.get("/v1/whoami")
    assert response.status_code == 503
    assert response.json()["message"] == "The database is not available. Try again soon."


def test_an_auditor_gets_a_pack_against_their_own_checkpoint(served, db, repo, cli, tmp_path):
    repo.add_document("d", TEXT, source_id="registry")
    repo.append([OFFICE])
    kept, pack = tmp_path / "checkpoint.json", tmp_path / "pack.json"
    kept.write_text(cli("checkpoint").stdout)
    repo.retract(claim="office", reason="forged")
    client = served.client("reader")
    pack.write_bytes(
        client.get("/v1/audit_pack", params={"entity": "org:acme", "checkpoint": kept.read_text()}).content
    )
    assert "RETRACTED since" in cli("check-proof", pack, "--checkpoint", kept).stdout

    pack.write_bytes(client.get("/v1/audit_pack?entity=nobody").content)
    assert "refusal, which says" in cli("check-proof", pack, code=1).stderr
    assert "it is a checkpoint" in cli("check-proof", kept, code=1).stderr


def test_the_spec_needs_no_token_and_names_each_argument(served):
    spec = ok(served.client(token="").get("/openapi.json"))
    facts = spec["paths"]["/v1/facts"]["get"]
    assert [each["name"] for each in facts["parameters"]][:2] == ["subject", "predicate"]
    assert facts["responses"]["200"]["content"]["application/json"]["schema"]["items"]["$ref"].endswith("/Fact")
    assert "subject_id" in spec["components"]["schemas"]["Claim"]["required"]


def test_each_route_takes_the_largest_limit_that_the_spec_gives(served):
    client, tried = served.client(), 0
    ok(client.post("/v1/add_document", json={"document_id": "d", "text": TEXT, "source_id": "registry"}))
    for path, methods in ok(client.get("/openapi.json"))["paths"].items():
        parameters = {each["name"]: each for each in methods.get("get", {}).get("parameters", [])}
        if "limit" in parameters:
            needed = {name: "contests" for name, each in parameters.items() if each.get("required")}
            needed |= {"source": "registry"} if path == "/v1/preview_retraction" else {}
            largest = parameters["limit"]["schema"]["maximum"]
            ok(client.get(path, params=needed | {"limit": largest}))
            assert client.get(path, params=needed | {"limit": largest + 1}).json()["field"] == "limit"
            tried += 1
    assert tried > 10
