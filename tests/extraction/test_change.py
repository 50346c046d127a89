"""With no vocabulary, a new fact ends an old one where the extractor said that it should."""

import json
import threading

import pytest

from ledger import ALL_SCOPES
from tests.support.common import dump, work
from tests.support.scripted_model import NOTHING, Raw, approve, last_message, relation

pytestmark = pytest.mark.citus


class Desk:
    """Ingests one sentence as a file, and scripts what the model finds in it."""

    def __init__(self, db, model, folder):
        self.db, self.folder, self.replies = db, folder, {}
        model.script.update(extract=self.reply, glean=NOTHING, check=approve)

    def reply(self, body):
        return {**NOTHING, "relations": self.replies[last_message(body).partition("Passage:\n")[2].strip()]}

    def send(self, text, date="2020-01-01", scopes=("default",), also=(), **more):
        """The sentence starts with its subject, predicate and value."""
        subject, predicate, value = text.split()[:3]
        self.replies[text] = [relation(text, subject, predicate, each, **more) for each in (value, *also)]
        path = self.folder / f"{len(self.replies)}.txt"
        path.write_text(text)
        self.db.repository("default", scopes).ingest(path, published_at=date, source_id=path.name)
        return path

    def tell(self, *what, **more):
        path = self.send(*what, **more)
        work(self.db)
        return path

    def now(self, scopes=ALL_SCOPES, tenant="default", **when):
        return sorted(each.value for each in self.db.repository(tenant, scopes).facts(**when))


@pytest.fixture
def desk(model, db, tmp_path):
    return Desk(db, model, tmp_path)


@pytest.fixture
def repo(model, db):
    return db.repository("default", ["default"])


def load(repo, *values, predicate="LIVES_IN"):
    repo.add_document("list", "A list.", source_id="crm")
    cited = {"source_document_id": "list", "quote": "list", "extractor_version": "crm"}
    repo.append([{"subject_id": "bo", "predicate": predicate, "value": each, **cited} for each in values])


def test_a_new_value_ends_the_old_and_the_past_stays(desk, repo):
    desk.tell("Ann LIVES_IN Berlin", cardinality="one")
    desk.tell("Ann SPEAKS German", cardinality="many")
    before = repo.settle()
    # The model's first word on a predicate stands.
    desk.tell("Ann LIVES_IN Lisbon", "2024-06-10", cardinality="many", stance="holds", valid_from="last month")
    desk.tell("Ann SPEAKS Portuguese", "2024-06-10", cardinality="one")
    assert desk.now() == ["German", "Lisbon", "Portuguese"]
    assert desk.now(valid_at="2024-04-30", predicate="LIVES_IN") == ["Berlin"]
    assert desk.now(known_at=before) == ["Berlin", "German"]
    assert desk.db.repository("default", ALL_SCOPES).verify().ok


@pytest.mark.parametrize("word", [{}, {"cardinality": None}, {"cardinality": ["several"]}])
def test_a_reply_with_no_word_on_it_ends_nothing(desk, word):
    desk.tell("Ann LIVES_IN Berlin", **word)
    desk.tell("Ann LIVES_IN Lisbon", "2024-06-10", **word)
    assert desk.now() == ["Berlin", "Lisbon"]


def test_a_passage_with_two_values_at_once_refutes_the_models_word(desk):
    desk.tell("Acme MAKES anvils and bolts", also=["bolts"], cardinality="one")
    assert desk.now() == ["anvils", "bolts"]


def test_a_predicate_that_was_loaded_is_not_coined(desk, repo):
    load(repo, "Oslo", "Bergen", predicate="lives_in")
    desk.tell("Ann LIVES_IN Berlin", cardinality="one")
    assert desk.now(predicate="lives_in") == ["Bergen", "Berlin", "Oslo"]


def test_a_claim_that_is_appended_later_comes_under_the_rule(desk, repo):
    path = desk.tell("Ann LIVES_IN Berlin", cardinality="one")
    [fact] = repo.facts()
    cited = {"source_document_id": str(path), "quote": "Ann", "extractor_version": "me"}
    repo.append(
        [{"subject_id": fact.subject_id, "predicate": "LIVES_IN", "value": "Rome", "valid_from": 2023, **cited}]
    )
    work(desk.db)
    assert desk.now() == ["Rome"]


def test_two_workers_that_coin_at_once_agree(desk, model):
    both = threading.Barrier(2, timeout=20)

    def together(body):
        both.wait()
        return NOTHING

    model.script["glean"] = together
    desk.send("Ann LIVES_IN Berlin", cardinality="one")
    desk.tell("Bo LIVES_IN Rome", cardinality="many")
    assert len(desk.db.sql("select distinct coined_cardinality from ledger_data.claims")) == 1


def test_a_hidden_document_coins_nothing_for_others(desk, model):
    desk.tell("Ann TREATED_AT Mercy", scopes=["hr"], cardinality="one", subject_type="patient")
    desk.tell("Ann OWNS Rex")
    assert "TREATED_AT" not in model.asked("extract")[-1]
    assert "patient" not in model.asked("extract")[-1]
    desk.tell("Ann TREATED_AT Hope", scopes=["hr"], date="2021-01-01", subject_type="patient")
    assert "- TREATED_AT (from patient to text, one value at a time)" in model.asked("extract")[-1]
    for value in ("Mercy now", "Grace"):
        desk.tell(f"Ann TREATED_AT {value}", cardinality="many", subject_type="patient")
    assert desk.now(["default"]) == ["Grace", "Mercy", "Rex"]
    assert desk.now(["hr"]) == ["Hope"]
    assert (
        desk.now()
        == desk.now(known_at=desk.db.repository("default", ALL_SCOPES).settle())
        == ["Grace", "Hope", "Mercy", "Rex"]
    )


def test_erasure_takes_a_coined_name(desk, repo, cluster, database):
    path = desk.tell("Ann SMUGGLES gems", cardinality="one")
    desk.tell("Bo OWNS Rex")
    repo.erase(document=str(path))
    assert "SMUGGLES" not in dump(cluster, database)
    assert desk.db.repository("default", ALL_SCOPES).verify().ok


def test_a_retracted_extractor_leaves_its_predicates_to_be_coined_again(desk, repo, model):
    desk.tell("Ann OWNS Rex", cardinality="one")
    [row] = desk.db.sql("select extractor_version from ledger.extractors")
    repo.retract(extractor=row["extractor_version"], reason="poor")
    for number, name in enumerate(("Tom", "Kit")):
        desk.replies[name] = [relation(name, "Ann", "OWNS", name, cardinality="many")]
        (path := desk.folder / f"pet{number}.txt").write_text(name)
        repo.ingest(path, gleanings=0)
        work(desk.db)
        assert ("OWNS" in model.asked("extract")[-1]) == bool(number)
    assert desk.now() == ["Kit", "Tom"]


def test_an_export_keeps_each_claims_rule(desk, tmp_path):
    load(desk.db.repository("default", ["default", "hr"]), "Oslo", "Bergen")
    desk.tell("Ann LIVES_IN Berlin", cardinality="one")
    desk.tell("Ann LIVES_IN Lisbon", "2024-06-10")
    desk.db.repository("default", ALL_SCOPES).export(tmp_path / "out")
    lines = (tmp_path / "out/claims.jsonl").read_text().splitlines()
    assert sorted(json.loads(each)["coined_rule"].get("cardinality", "") for each in lines) == ["", "", "one", "one"]
    assert not desk.db.repository("copy", ALL_SCOPES).load(tmp_path / "out", as_reviewer=True).problems
    work(desk.db)
    assert desk.now(tenant="copy") == desk.now() == ["Bergen", "Lisbon", "Oslo"]


def test_an_interrupted_chunk_is_not_paid_for_again_when_more_predicates_are_in_use(desk, model):
    desk.tell("Bo OWNS Rex")
    model.script["glean"] = Raw("no", status=400)
    desk.send("Ann LIVES_IN Berlin")
    desk.db.work()
    model.script["glean"] = NOTHING
    desk.send("Cy SPEAKS Welsh")
    desk.db.work()
    desk.db.retry()
    work(desk.db)
    assert len(model.asked("extract")) == len(desk.db.sql("select * from ledger.extractions")) == 3
    assert len(desk.db.sql("select * from ledger.extractors")) == 1


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("valid_from", [None, "2024-05-01"])
def test_former_ends_it_from_the_documents_date(desk, order, valid_from):
    said = [
        ("Acme HAS_CEO Ann", "2021-03-01", {}),
        ("Acme HAS_CEO Ann no longer", "2024-05-01", {"stance": "denied", "confidence": 0.8, "valid_from": valid_from}),
    ]
    for text, date, more in said[::order]:
        desk.tell(text, date, **more)
    assert [desk.now(valid_at=day) for day in ("2024-04-30", "2024-05-02")] == [["Ann"], []]
