"""With no vocabulary, a new fact ends an old one where the extractor said that it should."""

import json
import threading

import pytest

from ledger import ALL_SCOPES, InvalidInput, NotFound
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


@pytest.mark.long_but_first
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
    desk.tell("Bo OWNS Rex")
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


@pytest.mark.long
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


@pytest.mark.long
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


@pytest.mark.long_but_first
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


@pytest.mark.long
def test_a_coined_rule_is_listed_and_can_be_overridden(desk, repo, cli):
    desk.tell("Ann OWNS Rex", cardinality="one")
    desk.tell("Ann OWNS Tom", "2024-01-01", valid_from="2024")
    before, [rule] = repo.settle(), repo.predicates()
    assert (rule.predicate, rule.cardinality, rule.set_by, rule.claims) == ("OWNS", "one", "extractor", 2)
    assert rule.known_at < before
    assert rule.coined_by in cli("predicates").stdout
    assert "change the rules of 2 stored claim(s) (OWNS: cardinality)" in cli("set-cardinality", "OWNS", "many").stderr
    assert desk.now() == ["Rex", "Tom"]
    work(desk.db)
    assert (desk.now(), desk.now(known_at=before)) == (["Rex", "Tom"], ["Tom"])
    assert [(each.cardinality, each.set_by) for each in repo.predicates()] == [("many", "vocabulary")]
    for cardinality, now in (("one", ["Tom"]), ("many", ["Rex", "Tom"])):
        repo.set_cardinality("OWNS", cardinality)
        assert desk.now() == now


def test_a_restricted_name_reaches_the_vocabulary_only_if_it_is_published(desk, repo):
    desk.tell("Ann TREATED_AT Mercy", scopes=["hr"], cardinality="one")
    assert repo.predicates() == []
    with pytest.raises(NotFound):
        repo.set_cardinality("TREATED_AT", "many")
    hr = desk.db.repository("default", ["hr"])
    with pytest.raises(InvalidInput, match="--publish"):
        hr.set_cardinality("TREATED_AT", "many")
    assert hr.set_cardinality("TREATED_AT", "many", publish=True).status == "created"


@pytest.mark.long
def test_a_new_vocabulary_has_nothing_read_again_until_that_is_asked_for(desk, repo, model, cli):
    path = desk.tell("Ann OWNS Rex")
    for name in ("SPEAKS", "LIKES"):
        repo.set_vocabulary({"version": name, "predicates": {name: {}}}, mode="add")
        assert repo.ingest(path, dry_run=True).chunks_to_extract == 0
        repo.ingest(path)
        work(desk.db)
    assert (len(model.asked("extract")), repo.reread("other"), repo.reread(dry_run=True)) == (1, 0, 1)
    assert desk.db.repository("default", ["hr"]).reread() == 0
    desk.replies["Ann OWNS Rex"].append(relation("Rex", "Ann", "LIKES", "dogs"))
    cli("reread")
    assert (desk.now(), repo.reread()) == (["Rex", "dogs"], 0)


@pytest.mark.long_but_first
@pytest.mark.parametrize(("declared", "now"), [({}, ["Lisbon"]), ({"user": {}, "person": {}}, ["Berlin", "Lisbon"])])
def test_one_name_under_two_invented_types_is_proposed(desk, repo, model, declared, now):
    repo.set_vocabulary({"version": "1", "open": True, "entity_types": declared})
    model.script["judge"] = {"verdict": "unsure"}
    desk.tell("Ann LIVES_IN Berlin", cardinality="one", subject_type="person")
    desk.tell("ANN LIVES_IN Lisbon", "2024-06-10", valid_from="2024-05", subject_type="user")
    for proposal in repo.merge_proposals():
        assert proposal.basis == "other type"
        repo.merge(proposal.entity_id, proposal.into_id)
    assert desk.now() == now


def test_a_date_that_cannot_be_held_costs_no_event_or_value(desk, repo, model, cli, tmp_path):
    repo.set_vocabulary({"version": "1", "open": True, "predicates": {"CROWNED": {"value_type": "date"}}})
    text = "Caesar led Rome until 44 BC, and Charles was crowned in 800."
    relations = [
        relation(text, "Caesar", "LED", "Rome", valid_to=-44),
        relation(text, "Caesar", "DIED", "44 BC", object_type="date"),
        relation(text, "Charles", "CROWNED", 800),
    ]
    events = [{"quote": text, "description": "A death.", "time": "44 BC", "participants": ["Caesar"]}]
    model.script["extract"] = {"relations": relations, "events": events}
    desk.tell(text)
    assert desk.now() == ["0800", "44 BC"]
    assert desk.db.sql("select time, description from ledger.events") == [
        {"time": None, "description": "A death. (time: 44 BC)"}
    ]
    [led] = desk.db.sql("select subject_id, valid_to, qualifiers from ledger.claims where predicate = 'LED'")
    assert (led["valid_to"], led["qualifiers"]["valid_to_text"]) == (None, "44 BC")
    for command in (("why", led["subject_id"]), ("history", led["subject_id"]), ("report", tmp_path / "out.html")):
        assert cli(*command).exit_code == 0


@pytest.mark.long_but_first
@pytest.mark.parametrize(("end", "held_at"), [("the 1990s", "1995"), ("768", "0760"), ("the merger", "2019")])
@pytest.mark.parametrize("start", [None, "0750"])
def test_what_ended_at_a_vague_time_is_not_current(desk, start, end, held_at):
    desk.tell(f"Ann LED Acme until {end}", valid_from=start, valid_to=end)
    assert (desk.now(), desk.now(valid_at=held_at)) == ([], ["Acme"])
