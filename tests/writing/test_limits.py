"""Each stated limit holds its own size, and refuses one more quickly, clearly and in bounded memory."""

import json
import random
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import psycopg
import pytest
import sqlalchemy

from ledger import ALL_SCOPES, InvalidInput, limits
from tests.support.common import ACME, graph_contents, say, states, values, work, write_folder
from tests.support.processes import finish, running

MEGABYTE = 1 << 20
# In megabytes. A line of documents.jsonl may be sixteen times as long as any other.
CAPS = {"documents": 1024, "claims": 450, "events": 450, "entities": 450, "vocabulary": 450}
# Far above the need, also on a busy machine.
SLOW_SECONDS = 600

DOCUMENT = {"document_id": "doc", "source_id": "registry", "text": "Acme sells soup."}
CLAIM = {
    "subject_id": ACME,
    "predicate": "SELLS",
    "value": "soup",
    "source_document_id": "doc",
    "source_span": {"start": 0, "end": 4},
    "extractor_version": "test",
}
EVENT = {"event_id": "event", "source_id": "ci", "time": "2024-01-01", "payload": {"a": 1}}
GOOD_ROWS = {
    "documents": [DOCUMENT, {**DOCUMENT, "document_id": "last"}],
    "claims": [CLAIM, {**CLAIM, "value": "last"}],
    "events": [{**EVENT, "event_id": "first event"}, {**EVENT, "event_id": "last event"}],
    "entities": [{"entity_id": "first"}, {"entity_id": "last"}],
}


def wide(length, seed=0):
    """Four bytes a character, and random, since PostgreSQL would compress a pattern to fit an index."""
    pick = random.Random(seed)
    return "".join(chr(pick.randrange(0x10000, 0xE0000)) for _ in range(length))


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


def json_of(length):
    return {"a": "x" * (length - len('{"a":""}'))}


def names(count):
    return [f"name-{n}" for n in range(count)]


def document(**fields):
    return {**DOCUMENT, "document_id": "big", **fields}


def event_claims(count):
    return [{"subject_id": name, "predicate": "IS", "value": 1, "pointer": "/a"} for name in names(count)]


class Case(NamedTuple):
    limit: str
    file: str
    field: str | None
    row: Callable


CASES = [
    Case("ID_LENGTH", "claims", "subject_id", lambda n: {**CLAIM, "subject_id": wide(n)}),
    Case("ID_LENGTH", "claims", "predicate", lambda n: {**CLAIM, "predicate": wide(n)}),
    Case("ID_LENGTH", "claims", "claim_id", lambda n: {**CLAIM, "claim_id": wide(n)}),
    Case("ID_LENGTH", "documents", "document_id", lambda n: document(document_id=wide(n))),
    Case("DOCUMENT_LENGTH", "documents", "text", lambda n: document(text=("é,[" * n)[:n])),
    Case("DECIMAL_PLACES", "claims", "value", lambda n: json.dumps(CLAIM).replace('"soup"', f"0.{'1' * n}")),
    Case("TEXT_LENGTH", "claims", "value", lambda n: {**CLAIM, "value": wide(n)}),
    Case("TEXT_LENGTH", "claims", "description", lambda n: {**CLAIM, "description": wide(n)}),
    Case("TEXT_LENGTH", "documents", "title", lambda n: document(title=wide(n))),
    Case("TEXT_LENGTH", "entities", "name", lambda n: {"entity_id": ACME, "name": wide(n)}),
    Case("JSON_LENGTH", "claims", "qualifiers", lambda n: {**CLAIM, "qualifiers": json_of(n)}),
    Case("JSON_LENGTH", "documents", "metadata", lambda n: document(metadata=json_of(n))),
    Case("JSON_LENGTH", "events", "payload", lambda n: {**EVENT, "payload": json_of(n)}),
    Case("NESTING", "claims", "qualifiers", lambda n: {**CLAIM, "qualifiers": nested(n)}),
    Case("NESTING", "events", "payload", lambda n: {**EVENT, "payload": nested(n)}),
    Case("SCOPES", "documents", "policy_scope", lambda n: document(policy_scope=[wide(256, k) for k in range(n)])),
    Case("SCOPES", "claims", "policy_scope", lambda n: {**CLAIM, "policy_scope": names(n)}),
    Case(
        "SCOPES", "entities", "identifiers", lambda n: {"entity_id": ACME, "identifiers": dict.fromkeys(names(n), "1")}
    ),
    Case("LIST_LENGTH", "events", "participants", lambda n: {**EVENT, "participants": names(n)}),
    Case("LIST_LENGTH", "events", "claims", lambda n: {**EVENT, "claims": event_claims(n)}),
    Case("DAYS", "claims", "ttl_days", lambda n: {**CLAIM, "ttl_days": n}),
    Case("LINE_LENGTH", "claims", None, lambda n: json.dumps({**CLAIM, "value": "padded"}).ljust(n)),
    Case("DOCUMENT_LINE_LENGTH", "documents", None, lambda n: json.dumps(document()).ljust(n)),
]
TESTED_APART = {"TENANT_LENGTH", "PREDICATES", "SEARCH_RESULTS", "BATCH_ROWS", "BATCH_CHARACTERS"}
TESTED_WITH_READERS = {"WORD_BYTES", "WORD_ELEMENTS", "HTML_DEPTH"}
TESTED_WITH_SERVER = {
    "CASES_ON_A_PAGE",
    "REQUEST_BYTES",
    "REQUEST_ROWS",
    "REQUEST_PAGE",
    "REQUEST_SECONDS",
    "LONG_REQUEST_TIMES",
}
TESTED_WITH_PLANS = {"PLAN_ID_LENGTH", "PLAN_ROWS", "PLAN_DEPTH"}


def test_every_limit_has_a_test():
    tested = {case.limit for case in CASES} | TESTED_APART | TESTED_WITH_PLANS | TESTED_WITH_READERS
    tested |= TESTED_WITH_SERVER
    assert {name for name in vars(limits) if name.isupper()} == tested


def marked(case):
    is_slow = (case.limit, case.field) in {("DOCUMENT_LENGTH", "text"), ("LIST_LENGTH", "claims")}
    return pytest.param(case, marks=[pytest.mark.long] * is_slow)


@pytest.mark.long
@pytest.mark.parametrize(
    "case", [marked(each) for each in CASES], ids=lambda case: f"{case.limit}-{case.file}-{case.field}"
)
def test_a_row_at_a_limit_is_kept_and_one_past_it_is_refused(db, tmp_path, case):
    limit = getattr(limits, case.limit)
    first, last = GOOD_ROWS[case.file]
    files = {"documents": [DOCUMENT], "claims": [CLAIM], case.file: [first, case.row(limit + 1), case.row(limit), last]}
    repo = db.repository("default", ALL_SCOPES)

    report = repo.load(write_folder(tmp_path, **files))

    [problem] = report.problems
    assert (problem.line, problem.field) == (2, case.field)
    assert str(limit) in problem.reason.replace(",", "")
    assert len(problem.reason) < 200
    assert report.counts[f"{case.file}.jsonl"]["created"] == 3 + (limit if case.field == "claims" else 0)
    work(db)
    assert set(states(db).values()) == {"accepted"}
    assert len(repo.facts(ACME)) > 0
    assert repo.verify().ok


def test_the_longest_ids_of_the_widest_characters_reach_the_graph(db):
    tenant = wide(limits.TENANT_LENGTH)
    subject, predicate, target, source, doc, claim, extractor, scope, event, actor = (
        wide(limits.ID_LENGTH, seed) for seed in range(1, 11)
    )
    repo = db.repository(tenant, [scope], actor=actor)
    repo.set_vocabulary({"version": actor, "predicates": {predicate: {"cardinality": "one", "aliases": [event]}}})
    repo.set_weight(source, 0.9)
    say(repo, subject, predicate, target, source=source, document=doc, claim_id=claim, extractor_version=extractor)
    repo.add_entities([{"entity_id": subject, "type": scope, "source_document_id": doc}])
    repo.record_event(event, source_id=source, time="2024", payload={}, participants=[target], type=event)
    work(db)

    [fact] = repo.search("anything").facts
    assert (fact.subject_id, fact.predicate, fact.object_id, fact.claim_ids) == (subject, predicate, target, [claim])
    query = "match (a:Entity {id: $id})-[r]->(b:Entity) return r.claim_id as claim, b.id as id"
    assert db.cypher(query, {"id": subject}, tenant=tenant) == [{"claim": claim, "id": target}]
    kept_up = graph_contents(db, tenant)
    db.rebuild(tenant)
    work(db)
    assert graph_contents(db, tenant) == kept_up
    assert repo.retract(extractor=extractor, reason=wide(limits.TEXT_LENGTH)) == 1
    repo.erase(document=doc)
    work(db)
    assert db.cypher(query, {"id": subject}, tenant=tenant) == []
    assert repo.verify().ok

    with pytest.raises(InvalidInput, match="tenant: it is longer than the limit of 128 characters"):
        db.repository(tenant + "x", [scope])
    with pytest.raises(InvalidInput, match="reason: it is longer than the limit of 100,000 characters"):
        repo.retract(source=source, reason="x" * (limits.TEXT_LENGTH + 1))


def test_the_limits_of_a_vocabulary(db, repo):
    def vocabulary(count, days):
        rules = {"half_life_days": days, "ttl_days": limits.DAYS, "min_score": 1e-9}
        return {"version": "1", "predicates": dict.fromkeys(names(count), rules)}

    with pytest.raises(InvalidInput, match="predicates: it has more than the limit of 20,000 items"):
        repo.set_vocabulary(vocabulary(limits.PREDICATES + 1, 1))
    with pytest.raises(InvalidInput, match=r"half_life_days: .* 365000"):
        repo.set_vocabulary(vocabulary(1, limits.DAYS + 1))
    repo.set_vocabulary(vocabulary(limits.PREDICATES, limits.DAYS))
    say(repo, ACME, names(limits.PREDICATES)[-1], "declared")
    say(repo, ACME, "OTHER", "undeclared")
    work(db)
    assert values(repo.facts()) == ["declared"]


@pytest.mark.long
def test_the_limits_of_a_review_and_of_a_search(db, repo):
    repo.add_documents([DOCUMENT])
    ids = names(limits.LIST_LENGTH + 1)
    repo.append({**CLAIM, "claim_id": name, "value": n % 1100, "confidence": 0.1} for n, name in enumerate(ids))
    with pytest.raises(InvalidInput, match="claim_ids: it has more than the limit of 10,000 items"):
        repo.accept(ids)
    repo.accept(ids[1:])
    assert list(states(db).values()).count("accepted") == limits.LIST_LENGTH

    work(db)
    assert len(repo.search("sells", limits.SEARCH_RESULTS).facts) == limits.SEARCH_RESULTS
    with pytest.raises(InvalidInput, match=r"limit: .* 1000"):
        repo.search("sells", limits.SEARCH_RESULTS + 1)


@pytest.mark.long
def test_the_longest_document_with_thousands_of_claims(db, repo):
    count = 2500
    quotes = [f"Acme sells item {n:04} 🍜." for n in range(count)]
    paragraphs = [f"{quote} ".ljust(limits.DOCUMENT_LENGTH // count - 2, "é") + "\n\n" for quote in quotes]
    began = time.monotonic()

    repo.add_document("doc", "".join(paragraphs), source_id="registry", published_at="2024")
    repo.append({**CLAIM, "value": n, "source_span": None, "quote": quote} for n, quote in enumerate(quotes))
    work(db)
    assert [row["quote"] for row in db.sql("select quote from ledger.claims order by span_start")] == quotes

    # Edits all along, so that hardly a quote is as far from either end as it was. One moves from end to end.
    edited = [text if n % 50 else text[30:] for n, text in enumerate(paragraphs)]
    text = "".join([edited[-1], *edited[:-1]])
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(db.url))
    with engine.begin() as connection:
        joined = db.repository("default", ["default"], connection=connection)
        joined.add_document("doc", text, source_id="registry", published_at="2025")
        reads_of_whole_text = connection.exec_driver_sql(
            "select pg_stat_get_xact_blocks_fetched(reltoastrelid) * 8192.0 / (pg_relation_size(reltoastrelid) / 2)"
            " from pg_class where oid = 'ledger_data.revisions'::regclass"
        ).scalar()
    engine.dispose()
    # Counted, since times vary with the machine's load. Only a quote that is gone or far away needs such a read.
    assert 0 < reads_of_whole_text < count / 5
    work(db)
    assert sorted(values(repo.facts())) == [n for n in range(count) if n % 50]
    assert repo.verify().ok
    assert time.monotonic() - began < SLOW_SECONDS


@pytest.mark.parametrize(
    ("limit", "length"), [("BATCH_ROWS", 1), ("BATCH_CHARACTERS", limits.TEXT_LENGTH)], ids=["rows", "characters"]
)
def test_a_stream_is_committed_batch_by_batch(db, repo, limit, length):
    repo.add_documents([DOCUMENT])
    size, stored = getattr(limits, limit) // length, []

    def claims():
        for n in range(size + 1):
            if n in (size - 1, size):
                stored.append(len(states(db)))
            yield {**CLAIM, "value": n, "description": "x" * length}

    assert {each.status for each in repo.append(claims())} == {"created"}
    assert stored == [0, size]
    assert len(states(db)) == size + 1


# The cap is on the heap, which leaves out the address space that libraries only map. The peak is the process's own,
# where getrusage would give that of its parent.
CAPPED_LOAD = """
import atexit, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0], flush=True))
from ledger.__main__ import main
sys.argv[1] = "load"
main()
"""


def load_under_cap(db, folder, megabytes, code):
    """Returns what a real `ledger load` printed, and its peak memory in megabytes."""
    command = [sys.executable, "-c", CAPPED_LOAD, megabytes * MEGABYTE, folder]
    with running(*command, LEDGER_URL=db.url, OPENBLAS_NUM_THREADS="1") as process:
        printed = finish(process, code)
    assert "Traceback" not in printed
    return printed, next(int(line) for line in printed.splitlines() if line.isdigit()) // 1024


@pytest.mark.long
@pytest.mark.parametrize("name", ["documents", "claims"])
def test_a_line_of_a_gigabyte_is_refused_under_a_memory_cap(db, tmp_path, name):
    write_folder(tmp_path, documents=[DOCUMENT])
    first, last = GOOD_ROWS[name]
    with (tmp_path / f"{name}.jsonl").open("wb") as file:
        # The emoji makes Python hold the line at four bytes a character. The hole takes no room on disk.
        file.write(f'{json.dumps(first)}\n{{"text": "🍜'.encode())
        file.seek(1 << 30)
        file.write(f'"}}\n{json.dumps(last)}\n'.encode())

    printed, _ = load_under_cap(db, tmp_path, CAPS[name], code=1)

    assert f"{name}.jsonl:2: the line is longer than the limit" in printed
    assert f"{name}.jsonl: 2 created, 0 already present, 1 refused" in printed


def spliced(row, field, text):
    return json.dumps({**row, field: "HERE"}).replace('"HERE"', text)


def many(item, length):
    return "[" + ",".join([item] * ((length - 1000) // (len(item) + 1))) + "]"


def many_keys(length, value):
    return ",".join(f'"{n:x}":{value}' for n in range((length - 1000) // (9 + len(value))))


LONG, LONGER = limits.LINE_LENGTH, limits.DOCUMENT_LINE_LENGTH
HOSTILE_LINES = {
    "deep arrays": ("claims", "limit of 32 levels", lambda: spliced(CLAIM, "qualifiers", "[" * 10**6 + "]" * 10**6)),
    "deep objects": ("documents", "limit of", lambda: '{"a":' * (LONGER // 5)),
    "a huge number": ("claims", "too many digits", lambda: spliced(CLAIM, "value", "9" * (LONG - 1000))),
    "tiny objects": ("documents", "limit of", lambda: spliced(document(), "metadata", many("{}", LONGER))),
    "tiny strings": ("documents", "limit of", lambda: spliced(document(), "metadata", many('"ab"', LONGER))),
    "escapes": ("documents", "limit of 10,000,000", lambda: json.dumps(document(text='"' * (LONGER // 2 - 1000)))),
    "a wide text": (
        "documents",
        "limit of 10,000,000",
        lambda: spliced(document(), "text", f'"🍜{"x" * (LONGER - 1000)}"'),
    ),
    "unknown fields": ("claims", "unknown or wrong fields", lambda: "{" + many_keys(LONG, "0") + "}"),
    "bad scopes": ("claims", "policy_scope", lambda: spliced(CLAIM, "policy_scope", many("[]", LONG))),
    "bad claims": ("events", "claims", lambda: spliced(EVENT, "claims", many("{}", LONG))),
    "bad identifiers": (
        "entities",
        "identifiers",
        lambda: f'{{"entity_id":"a","identifiers":{{{many_keys(LONG, "[]")}}}}}',
    ),
}


@pytest.mark.long
@pytest.mark.parametrize("kind", HOSTILE_LINES)
def test_a_line_that_would_swell_in_memory_is_refused_under_a_cap(db, tmp_path, kind):
    name, reason, line = HOSTILE_LINES[kind]
    first, last = GOOD_ROWS[name]
    write_folder(tmp_path, **{"documents": [DOCUMENT], name: [first, *[line()] * 2, last]})

    printed, _ = load_under_cap(db, tmp_path, CAPS[name], code=1)

    [problem] = [line for line in printed.splitlines() if f"{name}.jsonl:2: " in line]
    assert reason in problem
    assert len(printed) < 2000
    assert f"{name}.jsonl: 2 created, 0 already present, 2 refused" in printed


@pytest.mark.long
@pytest.mark.parametrize(
    "predicates",
    [
        lambda: spliced({}, "P", spliced({}, "subject_types", many("[]", LONG))),
        lambda: "{" + many_keys(LONG, '{"a":1}') + "}",
    ],
    ids=["bad types", "bad predicates"],
)
def test_a_vocabulary_that_would_swell_in_memory_is_refused_under_a_cap(db, tmp_path, predicates):
    (tmp_path / "vocabulary.json").write_text(spliced({"version": "1"}, "predicates", predicates()))
    printed, _ = load_under_cap(db, tmp_path, CAPS["vocabulary"], code=1)
    assert "more than the limit of 20,000 items" in printed


@pytest.mark.long
def test_memory_does_not_grow_with_the_length_of_a_stream(db, tmp_path):
    def peak(batches):
        length = 4000
        count = batches * limits.BATCH_CHARACTERS // length
        claims = ({**CLAIM, "value": f"{batches} {n}", "description": "x" * length} for n in range(count))
        folder = write_folder(tmp_path / str(batches), documents=[DOCUMENT], claims=claims)
        printed, megabytes = load_under_cap(db, folder, CAPS["claims"], code=0)
        assert f"claims.jsonl: {count:,} created" in printed
        return megabytes

    # Holding the twelve further batches would take over 100 MB.
    assert peak(15) - peak(3) < 50
