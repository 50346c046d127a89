"""What a write takes, what it refuses, and what it joins."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy
from sqlalchemy import orm

from ledger import ALL_SCOPES, Claim, InvalidInput, PermissionDenied, limits
from tests.support.common import ACME, HQ, one_at_a_time, say, states, utc, values, work

pytestmark = pytest.mark.core

TEXT = "Acme is in Oslo. Acme makes anvils. Acme is in Oslo."
GOOD = {
    "subject_id": ACME,
    "predicate": "MAKES",
    "value": "anvils",
    "source_document_id": "doc",
    "quote": "Acme makes anvils.",
    "extractor_version": "v1",
}


@pytest.fixture
def revision(repo):
    return repo.add_document("doc", TEXT, source_id="registry")


@pytest.fixture
def engine(cluster, database):
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(cluster.url(database)))
    yield engine
    engine.dispose()


def test_every_field_is_kept(db):
    repo = db.repository("tenant_17", ["research", "legal"], actor="importer")
    revision = repo.add_document("doc", TEXT, source_id="registry", policy_scope=["legal"])
    assert revision == "sha256:" + hashlib.sha256(TEXT.encode()).hexdigest()
    claim = Claim(
        claim_id="clm_01",
        tenant_id="tenant_17",
        policy_scope=["research"],
        state="candidate",
        subject_id=ACME,
        predicate=HQ,
        object_id="place:oslo",
        source_document_id="doc",
        source_revision=revision[:12],
        source_span={"start": 36, "end": 52},
        extractor_version="relations-v3",
        valid_from="2026-04-01",
        valid_to="2027-02",
        confidence=0.9,
        observed_at="2026-04-03T10:00:00+02:00",
        ttl_days=365,
        description="Acme moved.",
        stance="began",
        qualifiers={"district": "Grünerløkka", "floor": None},
    )
    assert [(each.id, each.status) for each in repo.append([claim])] == [("clm_01", "created")]
    [row] = db.sql("select * from ledger.claims", tenant="tenant_17")
    assert row.pop("recorded_at") < row.pop("known_at")
    assert row == {
        "tenant_id": "tenant_17",
        "claim_id": "clm_01",
        "policy_scope": ["legal", "research"],
        "state": "candidate",
        "reason": None,
        "subject_id": ACME,
        "predicate": HQ,
        "object_id": "place:oslo",
        "value": None,
        "source_id": "registry",
        "source_document_id": "doc",
        "source_revision": revision,
        "span_start": 36,
        "span_end": 52,
        "page": None,
        "quote": "Acme is in Oslo.",
        "extractor_version": "relations-v3",
        "event_id": None,
        "valid_from": utc(2026, 4, 1),
        "valid_from_precision": "day",
        "valid_to": utc(2027, 3, 1),
        "valid_to_precision": "month",
        "confidence": 0.9,
        "observed_at": utc(2026, 4, 3, 8),
        "last_seen": utc(2026, 4, 3, 8),
        "outdated_at": None,
        "ttl_days": 365,
        "description": "Acme moved.",
        "stance": "began",
        "unit": None,
        "qualifiers": {"district": "Grünerløkka", "floor": None},
        "role": "ledger_operator",
        **dict.fromkeys(["flow_id", "flow_template", "flow_version"]),
        "actor": "importer",
    }


REFUSALS = [
    ({"subject_id": None}, "subject_id", "required"),
    ({"subject_id": " \t"}, "subject_id", "blank"),
    ({"predicate": "A\0B"}, "predicate", "NUL"),
    ({"subject_id": "a\ud800"}, "subject_id", "surrogate"),
    ({"value": "a\ud800"}, "value", "surrogate"),
    ({"qualifiers": {"a": ["\0"]}}, "qualifiers", "NUL"),
    ({"value": None}, "object_id", "exactly one"),
    ({"object_id": "x"}, "object_id", "exactly one"),
    ({"value": ""}, "value", "blank"),
    ({"value": float("nan")}, "value", "finite"),
    ({"value": [1]}, "value", "text, a number"),
    ({"quote": None}, "source_span", "source_span or a quote"),
    ({"quote": "Acme is in Oslo."}, "quote", "ambiguous: it stands at 0 and at 36"),
    ({"quote": "Acme makes rockets."}, "quote", "not in revision"),
    ({"source_span": {"start": 0, "end": 4}}, "quote", "differs from the text"),
    ({"quote": None, "source_span": {"start": 4, "end": 4}}, "source_span", "empty"),
    ({"quote": None, "source_span": {"start": -1, "end": 4}}, "source_span.start", "greater than or equal to 0"),
    ({"quote": None, "source_span": {"start": 0, "end": 53}}, "source_span", "only 52 characters"),
    ({"source_document_id": "other"}, "source_document_id", "no document 'other'"),
    ({"source_revision": "sha256:0000"}, "source_revision", "no revision that starts"),
    ({"source_revision": "v2"}, "source_revision", "not sha256"),
    ({"valid_from": "2020", "valid_to": "2019"}, "valid_to", "ends before it starts"),
    ({"valid_from": "2020-05-01", "valid_to": "2020-05-01"}, "valid_to", "empty"),
    ({"valid_from": "01/02/2024"}, "valid_from", "not an ISO date"),
    ({"valid_from": "2023-02-29"}, "valid_from", "not a real time"),
    ({"observed_at": 1700000000}, "observed_at", "not an ISO date"),
    ({"valid_to": "9999"}, "valid_to", "leave it out"),
    ({"valid_form": "2020"}, "valid_form", "did you mean valid_from"),
    ({"confidence": 90}, "confidence", "less than or equal to 1"),
    ({"confidence": True}, "confidence", "a number"),
    ({"ttl_days": 0}, "ttl_days", "greater than"),
    ({"tenant_id": "other"}, "tenant_id", "you write to 'default'"),
    ({"policy_scope": ["deals"]}, "policy_scope", "do not hold"),
    ({"policy_scope": "a,b"}, "policy_scope.0", "one scope"),
    ({"state": "accepted"}, "state", "only a reviewer"),
]


def test_each_bad_claim_is_refused_by_name_and_the_good_one_kept(db, repo, revision):
    *refusals, last = repo.append([{**GOOD, **change} for change, _, _ in REFUSALS] + [GOOD])
    for outcome, (change, field, words) in zip(refusals, REFUSALS, strict=True):
        assert (outcome.status, outcome.field) == ("refused", field), change
        assert words in outcome.reason, change
    assert states(db) == {last.id: "candidate"}


def test_a_retry_adds_nothing_however_it_is_spelt(repo, revision):
    spellings = [
        GOOD,
        GOOD,
        {**GOOD, "confidence": 1, "source_revision": revision, "policy_scope": ["default"], "valid_to": ""},
        {**GOOD, "quote": None, "source_span": {"start": 17, "end": 35}, "source_revision": revision[7:15]},
    ]
    outcomes = repo.append(spellings) + repo.append(spellings)
    assert [each.status for each in outcomes] == ["created"] + ["present"] * 7
    assert len({each.id for each in outcomes}) == 1


def test_an_id_cannot_be_used_for_other_content(repo, revision):
    given = [{**GOOD, "claim_id": "c"}, {**GOOD, "claim_id": "c", "value": "rockets"}]
    assert [(each.status, each.field) for each in repo.append(given)] == [("created", None), ("refused", "claim_id")]
    assert [each.status for each in repo.append(given)] == ["present", "refused"]


def test_literals_keep_their_types(db, repo, revision):
    repo.append([{**GOOD, "value": value} for value in (1, "1", True, 1.0, 1.5, False, 0)])
    repo.append([{**GOOD, "value": None, "object_id": "1"}])
    work(db)
    assert sorted(repr((fact.object_id, fact.value)) for fact in repo.facts()) == sorted(
        repr(each) for each in [("1", None), *[(None, value) for value in (1, "1", True, 1.5, False, 0)]]
    )


def test_a_span_gives_the_same_quote_in_sql_and_python(db, repo):
    sentence = "Cafe\u0301 東京 👩‍👩‍👧 said so.\r\n"
    text = "\ufeff" + sentence * 700
    repo.add_document("doc", text, source_id="registry")
    spans = [(0, 1), (0, len(text)), (len(text) - 1, len(text)), (1999, 2001), (2000, 4000), (3999, 4000)]
    spans += [(n, n + len(sentence)) for n in range(1, len(text) - len(sentence), 997)]
    repo.append([{**GOOD, "quote": None, "source_span": {"start": start, "end": end}} for start, end in spans])
    expected = {span: text[slice(*span)] for span in spans}
    assert {(r["span_start"], r["span_end"]): r["quote"] for r in db.sql("select * from ledger.claims")} == expected
    assert {(e.span_start, e.span_end): e.quote for e in repo.why(ACME)[0].evidence} == expected
    assert db.sql("select text, length from ledger.revisions") == [{"text": text, "length": len(text)}]


def test_a_stream_goes_in_batches_with_one_recording_time(db, repo, revision, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_ROWS", 4)
    stored_so_far = []

    def stream():
        for n in range(10):
            stored_so_far.append(len(states(db)))
            yield {**GOOD, "value": n}

    assert [(each.line, each.status) for each in repo.append(stream())] == [(n, "created") for n in range(1, 11)]
    assert stored_so_far == [0] * 4 + [4] * 4 + [8] * 2
    assert db.sql("select count(distinct recorded_at) as n from ledger.claims") == [{"n": 1}]


def test_writers_of_the_same_records_create_each_once(db, repo):
    def write(step):
        documents = [{"document_id": f"d{n}", "source_id": "s", "text": TEXT} for n in range(50)][::step]
        claims = [{**GOOD, "source_document_id": f"d{n % 50}", "value": n} for n in range(300)][::step]
        return repo.add_documents(documents) + repo.append(claims)

    with ThreadPoolExecutor(4) as pool:
        statuses = [each.status for outcomes in pool.map(write, [1, -1, 1, -1]) for each in outcomes]
    assert (statuses.count("created"), statuses.count("present")) == (350, 3 * 350)
    assert db.sql("select count(*) as n from ledger.publications") == [{"n": 50}]


def test_a_write_commits_or_rolls_back_with_the_callers_transaction(db, repo, engine):
    with engine.connect() as connection:
        joined = db.repository("default", ["default"], connection=connection)
        say(joined, ACME, HQ, "oslo")
        assert (len(joined.why(ACME)), len(repo.why(ACME))) == (1, 0)
        connection.rollback()
        kept = say(joined, ACME, HQ, "bern")
        connection.commit()
    work(db)
    assert states(db) == {kept: "accepted"}
    assert repo.verify().ok


def test_a_joined_transaction_keeps_its_settings_and_survives_a_failure(db, engine):
    with orm.Session(engine) as session:
        session.execute(sqlalchemy.text("set local timezone = 'Asia/Tokyo'"))
        joined = db.repository("default", ["default"], connection=session)
        claim = say(joined, ACME, HQ, "oslo")
        with pytest.raises(LookupError):
            joined.retract(claim="missing", reason="none")
        settings = session.execute(sqlalchemy.text("select current_setting('timezone'), ledger.tenant()")).one()
        assert tuple(settings) == ("Asia/Tokyo", None)
        session.commit()
    assert list(states(db)) == [claim]


def test_a_caller_needs_scopes(db):
    with pytest.raises(PermissionDenied):
        db.repository("default", [])
    with pytest.raises(PermissionDenied):
        db.repository("default")


def test_a_document_takes_the_repositorys_scopes(db):
    db.repository("default", ["b", "a"]).add_document("one", TEXT, source_id="s")
    db.repository("default", ALL_SCOPES).add_document("two", TEXT, source_id="s")
    rows = db.sql("select document_id, policy_scope from ledger.documents order by 1")
    assert [tuple(row.values()) for row in rows] == [("one", ["a", "b"]), ("two", ["default"])]


def test_a_documents_source_and_scopes_are_fixed(db, revision):
    repo = db.repository("default", ALL_SCOPES)
    with pytest.raises(InvalidInput, match=r"source_id: .* a reviewer uses `ledger move`"):
        repo.add_document("doc", "New text.", source_id="news")
    with pytest.raises(InvalidInput, match="policy_scope: "):
        repo.add_document("doc", TEXT, source_id="registry", policy_scope=["deals"])
    assert len(db.sql("select * from ledger.revisions")) == 1


def test_a_corrected_title_is_kept_and_publishes_nothing(db, repo):
    repo.add_document("doc", TEXT, source_id="s", title="Tilte", uri="urn:1", metadata={"a": 1})
    repo.add_document("doc", TEXT, source_id="s", title="Title")
    assert db.sql("select title, uri, metadata from ledger.documents") == [
        {"title": "Title", "uri": "urn:1", "metadata": {"a": 1}}
    ]
    assert len(db.sql("select * from ledger.publications")) == 1


def test_with_several_revisions_a_span_must_name_one_and_a_quote_means_the_current(db, repo, revision):
    current = repo.add_document("doc", "Today: Acme makes anvils.", source_id="registry")
    by_span = {**GOOD, "quote": None, "source_span": {"start": 0, "end": 4}}
    unnamed, named, quoted = repo.append([by_span, {**by_span, "source_revision": revision}, GOOD])
    assert (unnamed.status, unnamed.field) == ("refused", "source_revision")
    revisions = {row["claim_id"]: row["source_revision"] for row in db.sql("select * from ledger.claims")}
    assert revisions == {named.id: revision, quoted.id: current}


EVENT = {
    "source_id": "ci",
    "time": "2024-05-01T12:00:00Z",
    "type": "deploy",
    "participants": ["svc:api", "user:bot"],
    "payload": {"to": ["prod"], "a/b": {"é": 7}},
    "claims": [
        {"subject_id": "svc:api", "predicate": "RUNS_IN", "object_id": "env:prod", "pointer": "/to/0"},
        {"subject_id": "svc:api", "predicate": "VERSION", "value": 7, "pointer": "/a~1b/é"},
    ],
}


def test_an_events_claims_cite_its_payload(db, repo):
    assert [each.status for each in repo.record_event("deploy-1", **EVENT)] == ["created"] * 2
    reordered = {**EVENT, "payload": dict(reversed(EVENT["payload"].items()))}
    assert [each.status for each in repo.record_event("deploy-1", **reordered)] == ["present"] * 2
    work(db)
    assert db.sql("select text from ledger.revisions") == [{"text": '{"a/b":{"é":7},"to":["prod"]}'}]
    assert [
        tuple(row.values()) for row in db.sql("select quote, event_id, observed_at from ledger.claims order by 1")
    ] == [
        ('"prod"', "deploy-1", utc(2024, 5, 1, 12)),
        ("7", "deploy-1", utc(2024, 5, 1, 12)),
    ]
    assert db.sql("select e.participants, p.kind from ledger.events e join ledger.episodes p using (episode_id)") == [
        {"participants": ["svc:api", "user:bot"], "kind": "event"}
    ]
    assert values(repo.facts("svc:api")) == ["env:prod", 7]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"payload": {"to": ["test"], "a/b": {"é": 7}}}, "another payload or time"),
        ({"time": "2024-05-02"}, "another payload or time"),
        ({"participants": []}, "another type or participants"),
        ({"payload": {}}, "claims.0.pointer: '/to/0' names nothing"),
        ({"claims": [{"subject_id": "x", "value": 1, "pointer": ""}]}, "claims.0.predicate: it is required"),
    ],
)
def test_an_event_is_never_changed(repo, change, message):
    repo.record_event("deploy-1", **EVENT)
    before = repo.checkpoint()
    with pytest.raises(InvalidInput, match=message):
        repo.record_event("deploy-1", **{**EVENT, **change})
    assert repo.checkpoint() == before


def test_rows_of_one_call_do_not_end_each_other(db, repo, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_ROWS", 1)
    one_at_a_time(repo)
    repo.add_documents({"document_id": city, "source_id": "s", "text": city} for city in ("bern", "oslo"))
    repo.append(
        {**GOOD, "predicate": HQ, "value": city, "source_document_id": city, "quote": city} for city in ("bern", "oslo")
    )
    work(db)
    assert [each.status for each in sorted(repo.history(ACME), key=lambda each: each.value)] == ["current", "conflict"]
