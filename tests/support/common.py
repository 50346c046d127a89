"""What several test modules share."""

import json
import subprocess
import threading
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest

from ledger import ALL_SCOPES, Claim
from ledger.testing import WordEmbedder as WordEmbedder

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not beside the checkout")

ACME, HQ = "org:acme", "HEADQUARTERED_IN"
# A word that nothing else holds, to look for in a dump after an erasure.
MARKER = "zyxwvut"


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def at(*parts):
    """A clock for the workers that stands still."""
    return lambda: utc(*parts)


def say(repo, subject, predicate, object_id=None, *, source="registry", document=None, scopes=None, **fields):
    """Appends one claim with a document of its own, and returns the claim's id."""
    text = f"{subject} {predicate} {object_id or fields.get('value')}."
    document = document or f"doc-{zlib.crc32(repr((text, source, scopes, fields)).encode()):08x}"
    repo.add_document(document, text, source_id=source, policy_scope=scopes)
    claim = Claim(
        subject_id=subject,
        predicate=predicate,
        object_id=object_id,
        source_document_id=document,
        quote=text,
        **{"extractor_version": "test", **fields},
    )
    [outcome] = repo.append([claim])
    assert outcome.status != "refused", outcome
    return outcome.id


def link(repo, pairs, predicate="LINKS", *, document="links"):
    """Appends a claim for each pair of entities, all from one document."""
    lines = [f"<{subject} {predicate} {object_id}>" for subject, object_id in pairs]
    repo.add_document(document, "\n".join(lines), source_id="registry")
    shared = {"predicate": predicate, "source_document_id": document, "extractor_version": "test"}
    outcomes = repo.append(
        {**shared, "subject_id": subject, "object_id": object_id, "quote": line}
        for (subject, object_id), line in zip(pairs, lines, strict=True)
    )
    assert {each.status for each in outcomes} == {"created"}


def one_at_a_time(repo, version="1", mode=None, **rules):
    repo.set_vocabulary(
        {"version": version, "open": True, "predicates": {HQ: {"cardinality": "one", **rules}}}, mode=mode
    )


def disputed(db, repo):
    """Acme with rival units, an overruled and an upheld denial, and a status that came back."""
    single = {name: {"cardinality": "one"} for name in (HQ, "REVENUE", "STATUS")}
    repo.set_vocabulary({"version": "1", "open": True, "predicates": single})
    repo.set_weight("registry", 0.9, group="state")
    repo.set_weight("blog", 0.6)
    say(repo, ACME, "REVENUE", value=5, unit="USD")
    say(repo, ACME, "REVENUE", value=5, unit="JPY", source="blog")
    say(repo, ACME, HQ, "oslo", valid_from="2010", stance="began")
    say(repo, ACME, HQ, "oslo", stance="denied", source="blog")
    say(repo, ACME, "OWNS", "org:bolt", stance="denied")
    say(repo, ACME, "SUED", "org:cog", source="blog")
    say(repo, ACME, "SUED", "org:cog", stance="denied")
    say(repo, ACME, "STATUS", "active", valid_from="2018", observed_at="2022")
    say(repo, ACME, "STATUS", "suspended", valid_from="2020", valid_to="2020", observed_at="2023")
    work(db, only=["validate", "promote"])


def values(facts):
    return [fact.value if fact.object_id is None else fact.object_id for fact in facts]


def states(db, tenant="default"):
    return {row["claim_id"]: row["state"] for row in db.sql("select * from ledger.claims", tenant=tenant)}


def work(db, **options):
    report = db.work(**options)
    assert report.failures == []
    return report


@contextmanager
def working(db, **options):
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(db.work, until_idle=False, stop=stop, **options)
        try:
            yield
        finally:
            stop.set()
        result.result()


def dump(cluster, database):
    command = [cluster.server.program("pg_dump"), cluster.url(database, "postgres")]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def write_folder(folder, **files):
    """`claims=[...]` becomes claims.jsonl; `vocabulary={...}` becomes vocabulary.json."""
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        if isinstance(content, dict):
            (folder / f"{name}.json").write_text(json.dumps(content))
        else:
            lines = [row if isinstance(row, str) else json.dumps(row) for row in content]
            (folder / f"{name}.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder


def graph_contents(db, tenant="default", scopes=ALL_SCOPES):
    """A graph's vertices and edges without AGE's own ids, which differ from build to build. A dangling edge fails."""
    if scopes is ALL_SCOPES:
        scopes = db.sql("select ledger.scopes() as scopes", tenant=tenant)[0]["scopes"]
    [name] = [
        row["graph_name"]
        for row in db.sql("select * from ledger_data.audience_graphs()")
        if (row["tenant_id"], set(row["scopes"])) == (tenant, set(scopes))
    ]

    def rows(table):
        return db.sql(f"select tableoid::regclass::text as label, * from {name}.{table}")

    def describe(row):
        return row["label"].split(".")[1].strip('"'), json.dumps(json.loads(row["properties"]), sort_keys=True)

    found = rows("_ag_label_vertex")
    vertices = {row["id"]: describe(row) for row in found}
    assert len(vertices) == len(found)
    edges = [(vertices[row["start_id"]], describe(row), vertices[row["end_id"]]) for row in rows("_ag_label_edge")]
    # Rebuilt communities may differ.
    return Counter(
        [
            *(vertex for vertex in vertices.values() if vertex[0] != "Community"),
            *(edge for edge in edges if edge[2][0] != "Community"),
        ]
    )
