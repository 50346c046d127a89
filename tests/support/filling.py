"""A ledger with a row in every table."""

import tempfile
from pathlib import Path

from ledger import ALL_SCOPES
from tests.support.common import ACME, HQ, one_at_a_time, say, work
from tests.support.mentions import mention
from tests.support.scripted_model import NOTHING, approve, condense, reader, summariser
from tests.support.settings import named_model

HIDDEN = "qqhidden"


def script_for_fill(model):
    model.script.update(extract=reader, glean=NOTHING, check=approve, judge={"verdict": "unsure"}, describe=condense)
    model.script["summarise"] = summariser


def model():
    """For a fixture: the model that `filled` needs."""
    with named_model() as scripted:
        script_for_fill(scripted)
        yield


def filled(db):
    """For a fixture. The tenant `mine` with the scope `public` may see nothing that holds HIDDEN."""
    mine = db.repository("mine", ALL_SCOPES)
    mine.set_weight("registry", 0.9)
    fill(db, "mine", "public", "open")
    fill(db, "mine", "secret", HIDDEN)
    fill(db, "theirs", "public", HIDDEN)
    theirs = db.repository("theirs", ALL_SCOPES)
    theirs.set_weight(HIDDEN, 0.9)
    theirs.set_vocabulary({"version": HIDDEN, "open": True, "predicates": {HIDDEN: {}}}, mode="replace")
    work(db)
    db.summarise("mine", ["public"])
    work(db)


def fill(db, tenant, scope, word):
    """Gives every table and view a row that holds the word."""
    repo = db.repository(tenant, ALL_SCOPES, actor=word)
    one_at_a_time(repo)
    said = {"scopes": [scope], "source": "registry", "extractor_version": word}
    say(repo, ACME, HQ, f"{word}-old", valid_from="2000", document=f"{word}-0", **said)
    say(repo, ACME, HQ, f"{word}-1", valid_from="2020", document=f"{word}-1", claim_id=f"{word}-claim", **said)
    say(repo, ACME, HQ, f"{word}-2", valid_from="2020", document=f"{word}-2", **said)
    say(repo, ACME, HQ, f"{word}-rival", valid_from="2020", confidence=0.7, **said | {"source": "news"})
    say(repo, word, "OWNS", ACME, confidence=0.1, document=f"{word}-3", **said)
    liked = say(repo, word, "LIKES", ACME, document=f"{word}-4", **said)
    repo.accept(liked, word)
    repo.prefer(liked, word)
    say(repo, word, "HATES", ACME, document=f"{word}-5", **said)
    repo.retract(document=f"{word}-5", reason=word)
    repo.add_document(f"{word}-6", word, source_id=f"{word}-source", title=word, policy_scope=[scope])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"{word}.txt").write_text(f"{word} makes {word}.")
        repo.ingest(folder, root=folder, policy_scope=[scope])
    for n, name in enumerate([f"{word} mill", f"{word} mill", f"{word} mills"]):
        mention(repo, name, f"{word} {n}", document=f"{word}-mention-{n}", scopes=[scope])
    db.summarise(tenant)
    repo.merge(f"{word}-old", word, word)
    repo.add_entities([{"entity_id": ACME, "name": word, "description": word, "policy_scope": [scope]}])
    repo.record_event(
        f"{word}-event", source_id="ci", time="2024", payload=word, participants=[word], policy_scope=[scope]
    )
