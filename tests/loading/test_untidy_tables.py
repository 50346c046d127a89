"""Tables with totals, cut-off rows, and names that are spelt in several ways."""

import json
import unicodedata

import pytest

from tests.support.common import work

HEADER = "company,Staff,Share,Town\n"
ROWS = "Acme,10,0.5,Oslo\nBolt,25,0.2,Bern\n"


@pytest.fixture
def load(repo, tmp_path):
    def load(text, name="firms.csv", **options):
        (tmp_path / name).write_text(text)
        return repo.load(tmp_path / name, **{"key": "company"} | options)

    return load


def subjects(db):
    return sorted({row["subject_id"] for row in db.sql("select subject_id from ledger.claims")})


def proposed(repo):
    return [sorted((each.name, each.into_name)) for each in repo.merge_proposals()]


@pytest.mark.parametrize("cut", ["Bolt,25", "Bolt,2", "Bolt,25,0.2", "Bolt"])
def test_a_file_that_was_cut_off_ends_no_fact(repo, load, cut):
    load(HEADER + ROWS + "Cog,5,0.3,Ghent\n")
    before = repo.checkpoint()
    report = load(HEADER + "Acme,10,0.5,Oslo\n" + cut)
    assert ([each.line for each in report.problems], repo.checkpoint()) == ([3], before)


def test_a_short_last_row_is_taken_if_nothing_shows_a_cut(load):
    assert load(HEADER + "Acme,10,0.5,Oslo\nBolt,25\n").problems == []
    header = "subject,predicate,value,unit\n"
    assert load(header + "a,P,1\nb,P,2", "short.csv", key=None).problems == []
    assert "cut off" in load(header + "x,P,1,kg\ny,P,2", "cut.csv", key=None).problems[0].reason


@pytest.mark.parametrize(
    "rows",
    [
        ROWS + "Total,35,0.35,\n",
        ROWS + "GRAND TOTAL:,35,0.7,all\n",
        "Total,35,,-\n" + ROWS,
        ROWS + "Europe Total,35,,\n" + ROWS.replace("10", "11") + "Asia Total,36,,\nTotal (4 firms),71,,\n",
    ],
)
def test_totals_are_left_out(db, load, rows):
    report = load(HEADER + rows)
    assert (report.problems, subjects(db), "of totals were left out" in report.notes[0]) == ([], ["Acme", "Bolt"], True)


def test_the_totals_of_a_narrow_table_too(db, load):
    load("subject,predicate,value\nAcme,P,0.1\nBolt,P,0.2\nTotal,P,0.3\n", key=None)
    assert subjects(db) == ["Acme", "Bolt"]


@pytest.mark.parametrize("last", ["Total,36,,", "Average,17.5,,"])
def test_a_summary_that_is_no_sum_is_refused(db, load, last):
    [problem] = load(f"{HEADER}{ROWS}{last}\n").problems
    assert (problem.line, "looks like a summary" in problem.reason, subjects(db)) == (4, True, ["Acme", "Bolt"])


@pytest.mark.parametrize(
    "rows", [ROWS + "Total,35,0.1,Paris\n", ROWS + "Total Wine,35,0.1,\n", ROWS + "Total,7,,\nCog,1,,\n"]
)
def test_a_firm_may_be_called_total(db, load, rows):
    assert load(HEADER + rows).problems == []
    assert subjects(db)[-1].startswith("Total")


def test_cells_that_look_the_same_are_the_same(db, repo, load):
    text = "company,Siège\nCafé Noir,Zürich\n"
    load(text, source_id="a")
    load(unicodedata.normalize("NFD", text).replace(" ", "\u00a0 \u200b"), "b.csv", source_id="b")
    load(json.dumps({"company": "Café Noir ", "Siège": "Zürich"}), "c.jsonl", source_id="c")
    work(db, only=["validate", "promote"])
    [fact] = repo.facts()
    assert (fact.subject_id, fact.predicate, fact.value, len(fact.claim_ids)) == ("Café Noir", "Siège", "Zürich", 3)


@pytest.mark.citus
def test_two_tables_spellings_of_a_firm_are_proposed_and_merged_only_when_asked(db, repo, load):
    repo.set_vocabulary({"version": "1", "predicates": {"Staff": {"cardinality": "one"}}})
    load("company,Staff\nAcme Ltd,10\nBolt Ltd,5\norg:cog,1\n", source_id="register", document_id="register")
    load("company,Staff\nACME Limited,12\norg:cogs,1\n", source_id="vendor", document_id="vendor")
    work(db)
    assert (proposed(repo), len(repo.facts())) == ([["ACME Limited", "Acme Ltd"]], 5)
    repo.retract(document="vendor", reason="wrong")
    assert proposed(repo) == []
    repo.reinstate(document="vendor", reason="right")
    work(db)
    [proposal] = repo.merge_proposals()
    repo.merge(proposal.entity_id, proposal.into_id)
    work(db)
    assert [each.is_contested for each in repo.facts("Acme Ltd")] == [True]


def test_a_tables_names_are_hidden_and_erased_with_it(db, repo, load, tmp_path):
    load("company,Staff\nAcme Ltd,10\n")
    (tmp_path / "secret.csv").write_text("company,Staff,policy_scope\nACME Limited,12,hr\n")
    wide = db.repository("default", ["default", "hr"])
    wide.load(tmp_path / "secret.csv", key="company", document_id="secret")
    work(db)
    assert (len(proposed(wide)), proposed(repo)) == (1, [])
    wide.erase(document="secret", reason="asked")
    work(db)
    assert (proposed(wide), wide.find_entities("ACME Limited")[0].entity_id) == ([], "Acme Ltd")


def test_a_table_leaves_an_entitys_name_and_type_alone(db, repo, load):
    repo.add_entities([{"entity_id": "Acme", "name": "Acme Shipping", "type": "company"}])
    load(HEADER + ROWS)
    work(db)
    assert db.sql("select name, type from ledger.entities order by 1") == [
        {"name": "Acme Shipping", "type": "company"},
        {"name": "Bolt", "type": None},
    ]
