"""One description for each entity and audience."""

import pytest

from ledger import ALL_SCOPES, NotFound
from tests.support.common import ACME, HQ, say, work
from tests.support.mentions import WITHOUT_A_MODEL, mention
from tests.support.scripted_model import condense


@pytest.fixture(autouse=True)
def _script(model):
    model.script["describe"] = condense


def told(repo, entity_id):
    found = repo.entity(entity_id)
    return found.description, found.is_condensed, sorted(each.document_id for each in found.citations)


def three_mentions(repo):
    [acme] = {mention(repo, "Acme", text, document=text.lower()) for text in "ABC"}
    return acme


def test_an_extract_serves_until_a_model_has_condensed_them(model, db, repo):
    acme, variant = mention(repo, "Acme", "A", document="a"), mention(repo, "ACME", "B", document="b")
    work(db, only=WITHOUT_A_MODEL)
    assert told(repo, variant) == ("B A", False, ["a", "b"])
    work(db)
    assert told(repo, variant) == ("A + B", True, ["a", "b"])
    found = repo.entity(variant)
    assert (found.entity_id, found.name, found.type, found.merged_ids) == (acme, "Acme", "company", [variant])
    [cited] = [each for each in found.citations if each.document_id == "a"]
    [revision] = db.sql("select revision from ledger.revisions where document_id = 'a'")
    assert (cited.revision, cited.span_start, cited.span_end) == (revision["revision"], 0, len("Acme. A"))

    mention(repo, "Acme", "A", document="again")
    work(db)
    assert len(model.asked("describe")) == 1
    repo.unmerge(variant)
    assert told(repo, acme) == ("A", False, ["again"])


def test_one_description_or_only_the_users_need_no_model(model, db, repo):
    [acme] = {mention(repo, "Acme", text) for text in ("Makes anvils.", "makes  anvils")}
    for text in ("Old.", "New."):
        repo.add_entities([{"entity_id": "mine", "description": text}])
    say(repo, ACME, HQ, "oslo")
    work(db)
    assert (model.requests, told(repo, "mine"), told(repo, "oslo")) == ([], ("New.", False, []), (None, False, []))
    assert repo.entity(acme).description == "makes  anvils"


def test_each_audience_gets_its_own(db, repo):
    everyone = db.repository("default", ALL_SCOPES)
    acme = three_mentions(repo)
    mention(everyone, "Acme", "S", document="s", scopes=["deals"])
    mention(everyone, "Acme", "T", document="t", scopes=["legal"])
    work(db)
    both = db.repository("default", ["default", "deals"])
    assert [told(each, acme)[:2] for each in (repo, db.repository("default", ["deals"]), both, everyone)] == [
        ("A + B + C", True),
        ("S", False),
        ("S C B", False),
        ("A + B + C + S + T", True),
    ]
    db.declare_audience("default", ["default", "deals"])
    work(db)
    assert told(both, acme)[:2] == ("A + B + C + S", True)
    with pytest.raises(NotFound):
        db.repository("default", ["other"]).entity(acme)


@pytest.mark.parametrize("how", ["retracted", "revised"])
def test_it_goes_with_any_source_even_an_uncited_one_and_is_made_again(model, db, repo, how):
    model.script["describe"] = lambda body: {**condense(body), "cited": [1]}
    acme = three_mentions(repo)
    work(db)
    repo.add_document("a", "A new start. Acme. A", source_id="registry")
    assert told(repo, acme) == ("A + B + C", True, ["c"])
    work(db)
    if how == "retracted":
        repo.retract(document="a", reason="wrong")
    else:
        repo.add_document("a", "Something else.", source_id="registry")
    assert told(repo, acme) == ("C B", False, ["b", "c"])
    work(db)
    assert told(repo, acme) == ("B + C", True, ["c"])


@pytest.mark.parametrize(
    "reply",
    [{"description": "X", "cited": [0, 9]}, {"description": "X\0", "cited": [1]}, {"description": " ", "cited": [1]}],
)
def test_only_given_ids_are_cited(model, db, repo, reply):
    model.script["describe"] = reply
    acme = three_mentions(repo)
    assert db.work().failures[0].startswith("describe")
    assert not repo.entity(acme).is_condensed
    model.script["describe"] = {"description": "X", "cited": [2, 9]}
    db.retry()
    work(db)
    assert told(repo, acme) == ("X", True, ["b"])


def test_many_mentions_make_one_bounded_call(model, db, repo):
    for n in range(40):
        acme = mention(repo, "Acme", f"{n} " + "long " * 500)
    work(db)
    [prompt] = model.asked("describe")
    assert len(prompt) < 10_000
    assert len(repo.entity(acme).citations) == 20


def test_an_erasure_during_the_call_stores_nothing(model, db, repo, superuser):
    acme = three_mentions(repo)

    def erase_first(body):
        model.script["describe"] = condense
        repo.erase(document="a")
        return {"description": "erased text", "cited": [1]}

    model.script["describe"] = erase_first
    work(db)
    assert told(repo, acme) == ("B + C", True, ["b", "c"])
    assert "erased text" not in repr(superuser.execute("select reply from ledger_data.model_calls").fetchall())
