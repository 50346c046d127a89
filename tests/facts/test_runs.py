"""Runs of publications: what a later revision of a document does to the claims on an earlier one."""

from itertools import permutations

import pytest

from tests.support.common import ACME, HQ, one_at_a_time, states, utc, values, work

FILLER = "Nothing else is new. " * 40


def publish(repo, text, year, document="doc"):
    return repo.add_document(document, text, source_id="registry", published_at=str(year))


def cite(repo, revision, quote, value=None, document="doc", **fields):
    claim = {"subject_id": ACME, "predicate": HQ, "value": value or quote, "claim_id": value or quote, "quote": quote}
    cited = {"source_document_id": document, "source_revision": revision, "extractor_version": "1"}
    [outcome] = repo.append([claim | cited | fields])
    assert outcome.status == "created", outcome


def terms(repo):
    return [(v.value, v.status, v.start_at.year, v.ended_at and v.ended_at.year) for v in repo.history(ACME)]


REVISIONS = [
    ("The plan was approved.", "approved", "The plan was not approved.", "reworded"),
    ("Profit was 5 million.", "5 million", "Profit was -5 million.", "reworded"),
    ("Approved.", "Approved.", "Not Approved.", "reworded"),
    ("It was approved by all.", "approved", "It was approved by all but one.", "reworded"),
    ("The plan was\napproved.", "approved", "The plan was not\napproved.", "reworded"),
    ("Led by Dr. Lund until May.", "Dr. Lund", "Led by Dr. Lund until June.", "reworded"),
    ("計画は承認された。予算は同じ。", "承認", "計画は承認されなかった。予算は同じ。", "reworded"),
    (f"{FILLER}It was approved. {FILLER}", "approved", f"{FILLER}It was never approved. {FILLER}", "reworded"),
    ("Fleet: 14", "Fleet: 14", "Fleet: 140", "dropped"),
    ("The plan was approved.", "approved", "", "dropped"),
    ("It rained. It was approved. We left.", "approved", "It snowed. It was approved. We stayed.", "held"),
    ("Acme is based in London now.", "London", "Acme  is based in\r\nLondon\u00a0now.\n", "held"),
    ("Owner: Ann\nStatus: approved\nDue: May", "approved", "Owner: Bob\nStatus: approved\nDue: June", "held"),
    ("owner: ann\nstatus: approved\ndue: may", "approved", "owner: bob\nstatus: approved\ndue: june", "held"),
    ("- pears\n- apples\n- plums", "apples", "- figs\n- apples", "held"),
    ("It was approved. It is done.", "approved. It is", "First. It was approved.\n\nIt is done. Last.", "held"),
    ("計画は承認された。予算は同じ。", "承認", "計画は承認された。予算は違う。", "held"),
    (f"{FILLER}It was approved. {FILLER}", "approved", f"New. {FILLER}It was approved. {FILLER} More.", "held"),
]
REASONS = {
    "held": "a later publication holds the quote",
    "dropped": "a later publication dropped the quote",
    "reworded": "a later publication changed the sentence around the quote",
}


@pytest.mark.core
def test_prose_holds_a_quote_only_in_an_unchanged_sentence(db, repo):
    for n, (before, quote, _, _) in enumerate(REVISIONS):
        cite(repo, publish(repo, before, 2020, f"doc{n}"), quote, f"v{n}", f"doc{n}")
    work(db)
    for n, (_, _, after, _) in enumerate(REVISIONS):
        publish(repo, after or " ", 2021, f"doc{n}")
    reasons = {row["claim_id"]: row["reason"] for row in db.sql("select * from ledger.claims")}
    assert [(case[2][-40:], reasons[f"v{n}"]) for n, case in enumerate(REVISIONS)] == [
        (case[2][-40:], REASONS[case[3]]) for case in REVISIONS
    ]


def test_a_claim_that_is_outdated_on_arrival_says_why(db, repo):
    cite(repo, publish(repo, "Oslo.", 2020), "Oslo")
    publish(repo, "Bern.", 2021)
    work(db)
    assert db.sql("select state, reason from ledger.claims") == [{"state": "outdated", "reason": REASONS["dropped"]}]


def test_a_reviewer_can_approve_the_changed_sentence_but_not_the_next(db, repo):
    cite(repo, publish(repo, "The plan was approved.", 2020), "approved")
    work(db)
    publish(repo, "The new plan was approved.", 2021)
    assert repo.facts() == []
    repo.accept("approved")
    assert [fact.last_seen.year for fact in repo.facts()] == [2021]
    publish(repo, "Minutes. The new plan was approved.", 2022)
    assert [fact.last_seen.year for fact in repo.facts()] == [2022]
    publish(repo, "The new plan was not approved.", 2023)
    assert states(db) == {"approved": "outdated"}


@pytest.mark.parametrize("approves_the_change", [False, True])
def test_an_export_keeps_which_sentences_were_approved(db, repo, tmp_path, approves_the_change):
    cite(repo, publish(repo, "The plan was approved.", 2020), "approved")
    repo.accept("approved")
    publish(repo, "Some disapproved. The plan was approved in part.", 2021)
    if approves_the_change:
        repo.accept("approved")
        publish(repo, "All agreed. The plan was approved in part.", 2022)
    repo.export(tmp_path / "folder")
    assert db.repository("copy", ["default"]).load(tmp_path / "folder", as_reviewer=True).problems == []
    work(db)
    assert states(db, "copy") == states(db) == {"approved": "accepted" if approves_the_change else "outdated"}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_status_that_comes_back_has_two_terms_in_any_order_of_arrival(db, repo, order):
    one_at_a_time(repo)
    cited = set()
    for n in order:
        word = ["active", "suspended", "active"][n]
        revision = publish(repo, f"Status: {word}", 2020 + 2 * n)
        if word not in cited:
            cite(repo, revision, word)
            cited.add(word)
        work(db)
    assert [values(repo.facts(valid_at=year)) for year in ("2021", "2023", "2025")] == [
        ["active"],
        ["suspended"],
        ["active"],
    ]
    assert not any(fact.is_contested for year in ("2021", "2023", "2025") for fact in repo.facts(valid_at=year))
    assert terms(repo) == [
        ("active", "outdated", 2020, 2022),
        ("suspended", "outdated", 2022, 2024),
        ("active", "current", 2024, None),
    ]
    assert db.sql("select observed_at from ledger.claims where claim_id = 'active'") == [
        {"observed_at": utc(2020, 1, 1)}
    ]
    assert len(db.sql("select * from ledger.lineage")) == 1


def test_a_quote_that_comes_back_does_not_fill_its_gap_unless_it_is_dated(db, repo):
    first = publish(repo, "Oslo. Bern since 2010.", 2020)
    cite(repo, first, "Oslo")
    cite(repo, first, "Bern", valid_from="2010")
    work(db)
    publish(repo, "Nothing.", 2022)
    publish(repo, "Oslo. Bern since 2010.", 2024)
    assert {year: values(repo.facts(valid_at=year)) for year in ("2015", "2023", "2025")} == {
        "2015": ["Bern", "Oslo"],
        "2023": ["Bern"],
        "2025": ["Bern", "Oslo"],
    }
    assert [fact.claim_ids for fact in repo.facts(valid_at="2015")] == [["Bern"], ["Oslo"]]


def test_a_given_observed_at_stays_when_an_earlier_publication_arrives(db, repo):
    revision = publish(repo, "Oslo. Bern.", 2022)
    cite(repo, revision, "Oslo")
    cite(repo, revision, "Bern", observed_at="2022")
    work(db)
    publish(repo, "Oslo. Bern.", 2020)
    assert terms(repo) == [("Oslo", "current", 2020, None), ("Bern", "current", 2022, None)]


def test_a_row_does_not_reach_back_to_when_its_table_lacked_it(db, repo):
    cite(repo, publish(repo, "acme,Oslo\n", 2020), "acme,Oslo", "Oslo", extractor_version="table")
    cite(repo, publish(repo, "acme,Oslo\nacme,Bern\n", 2022), "acme,Bern", "Bern", extractor_version="table")
    work(db)
    assert [values(repo.facts(valid_at=year)) for year in ("2019", "2021", "2023")] == [
        ["Oslo"],
        ["Oslo"],
        ["Bern", "Oslo"],
    ]


def test_a_table_with_its_own_extractor_version_is_still_a_table(db, repo, tmp_path):
    file, head = tmp_path / "offices.csv", "subject_id,predicate,value,extractor_version\nacme,IN,Oslo,mine\n"
    for year, text in [("2020", head), ("2022", head + "acme,IN,Bern,mine\n")]:
        file.write_text(text)
        assert repo.load(file, published_at=year).problems == []
    work(db)
    assert [values(repo.facts(valid_at=year)) for year in ("2021", "2023")] == [["Oslo"], ["Bern", "Oslo"]]


def test_a_retracted_row_can_be_loaded_again_with_another_stance(db, repo, tmp_path):
    file = tmp_path / "offices.csv"
    file.write_text("subject_id,predicate,value,valid_from\nacme,IN,Oslo,2010\n")
    repo.load(file)
    work(db)
    repo.retract(claim=repo.facts()[0].claim_ids[0], reason="it only began")
    file.write_text("subject_id,predicate,value,valid_from,stance\nacme,IN,Oslo,2010,began\n")
    repo.load(file)
    work(db)
    assert values(repo.facts()) == ["Oslo"]
