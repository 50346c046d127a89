"""A small ledger with every kind of record, told only through names that the manual of 0.1.0 shows.

A release runs this module to make the data that later versions must open. See `releases.py`.
"""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from ledger import ALL_SCOPES, Ledger
from ledger.testing import WordEmbedder
from tests.support.scripted_model import NOTHING, ScriptedModel, approve, condense, reader, summariser

TENANTS = TENANT, NOTES_TENANT, FLOW_TENANT, ERASED_TENANT = "harbour", "notes", "town", "gone"
ERASED_WORD = "zebracorn"
PROVEN_CLAIM = "motto"
WORLD_TIMES = ("2015-01-01", "2024-06-01", "2025-06-01")
SCRIPT = {
    "extract": reader,
    "glean": NOTHING,
    "check": approve,
    "judge": {"verdict": "unsure"},
    "describe": condense,
    "summarise": summariser,
}


def load_files(db, files):
    """All that comes from files, apart from `late.txt`. Doing it again must add nothing."""
    repo = db.repository(TENANT, ALL_SCOPES, actor="loader")
    return [
        repo.load(files / "folder"),
        repo.load(files / "staff.csv", document_id="staff", source_id="registry", published_at="2024-01-15"),
        db.repository(NOTES_TENANT, ["default"]).ingest(files / "notes", root=files, published_at="2024-05-01"),
    ]


def tell(db, files):
    """Returns a ledger time from before the retraction, and a checkpoint from before the erasure."""
    repo = db.repository(TENANT, ALL_SCOPES, actor="reviewer")
    load_files(db, files)
    repo.set_weight("gazette", 0.75)
    motto = {"value": 'Fair "winds"\\\n東京', "qualifiers": {"b": None, "a": [1.5]}, "description": "On the funnel"}
    _say(repo, PROVEN_CLAIM, "HOLDS_CERTIFICATE", confidence=0.9 + 1e-9, ttl_days=36500, valid_to="2090-05", **motto)
    _say(repo, "doubted", "OPERATES", object_id="route:puffin", confidence=0.1)
    _say(repo, "wrong", "OPERATES", object_id="route:auk")
    _say(repo, "forged", "OPERATES", object_id="route:gannet")
    _say(repo, "secret", "HOLDS_CERTIFICATE", value=ERASED_WORD)
    _say(repo, "dropped", "OPERATES", object_id="route:tern")
    repo.add_entities([{"entity_id": "org:skerry-as", "name": "Skerry AS", "identifiers": {"registry": "991"}}])
    db.summarise(TENANT)
    _work(db)
    repo.accept("doubted", "seen at the quay")
    repo.reject("wrong", "another company's route")
    repo.merge("org:skerry-as", "org:skerry", "one registry number")
    repo.add_document("dropped", "The route has closed.", source_id="registry", published_at="2024-08-01")
    _work(db)
    known_at = repo.settle()
    repo.retract(claim="forged", reason="forged")
    checkpoint = repo.checkpoint()
    repo.erase(document="secret")

    db.repository(ERASED_TENANT, ["default"]).add_document("only", ERASED_WORD, source_id="registry")
    db.erase_tenant(ERASED_TENANT)
    flow = db.flows.start("standard-rag", "library", {"chunk": 512}, tenant=FLOW_TENANT, scopes=["staff"])
    flow.send("document-load", [{"name": "hours", "text": "Library owns books.", "published_at": "2024-01-01"}])
    _work(db)

    # These are left waiting, at each stage of the pipeline.
    db.repository(NOTES_TENANT, ["default"]).ingest(files / "late.txt", root=files, published_at="2024-05-02")
    db.work(only=["chunker"])
    flow.send("document-load", [{"name": "van", "text": "Library owns vans.", "published_at": "2024-01-02"}])
    _say(repo, "waiting", "OPERATES", object_id="route:skua")
    return known_at, checkpoint


def answers(db, known_at):
    """What the ledger says, as JSON values. None of it depends on today's date."""
    found = {}
    for tenant in TENANTS:
        repo = db.repository(tenant, ALL_SCOPES)
        found[f"{tenant}: feed"] = repo.feed(limit=100_000)
        for valid_at in WORLD_TIMES:
            found[f"{tenant}: facts at {valid_at}"] = repo.facts(valid_at=valid_at)
    public = db.repository(TENANT, ["default"])
    found["public facts before the retraction"] = public.facts(valid_at=WORLD_TIMES[-1], known_at=known_at)
    found["why"] = public.why("org:tidewater", valid_at=WORLD_TIMES[-1])
    return json.loads(json.dumps({name: list(map(asdict, rows)) for name, rows in found.items()}, default=str))


def _say(repo, name, predicate, **fields):
    text = f"Tidewater {predicate} {fields.get('object_id') or fields['value']}."
    repo.add_document(name, text, source_id="registry", published_at="2024-02-01", title=name.title())
    claim = {"subject_id": "org:tidewater", "predicate": predicate, "source_document_id": name, "quote": text}
    [outcome] = repo.append([{**claim, "claim_id": name, "extractor_version": "story", **fields}])
    assert outcome.status == "created", outcome


def _work(db):
    assert db.work().failures == []


def main(url, files, output):
    model = ScriptedModel()
    model.script.update(SCRIPT)
    os.environ.update(LEDGER_MODEL_URL=model.url, LEDGER_MODEL="scripted")
    with Ledger.connect(url, WordEmbedder()) as db:
        known_at, early = tell(db, files)
        checkpoints = [early, *(db.repository(each, ALL_SCOPES).checkpoint() for each in TENANTS)]
        repo = db.repository(TENANT, ALL_SCOPES)
        repo.export(output / "export")
        (output / "proof.json").write_text(repo.prove(PROVEN_CLAIM, early).model_dump_json(indent=1) + "\n")
        (output / "checkpoints.jsonl").write_text("".join(each.model_dump_json() + "\n" for each in checkpoints))
        said = {"known_at": known_at.isoformat(), "answers": answers(db, known_at)}
        (output / "answers.json").write_text(json.dumps(said, ensure_ascii=False, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
