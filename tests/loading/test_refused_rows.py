"""A refused row never ends a fact."""

import pytest

from tests.support.common import values, work

pytestmark = pytest.mark.citus

HEADER = "subject,predicate,value,valid_from,claim_id,extractor_version"
FIRST = ["a,P,Ann,2024-02-01,,", "b,P,Bo,2024-03-13,,", "c,P,Cy,,c1,"]


def facts(db, repo):
    work(db, only=["validate", "promote"])
    return sorted(values(repo.facts()))


@pytest.fixture
def load(repo, tmp_path):
    def load(*rows, **options):
        (tmp_path / "facts.csv").write_text("\n".join([HEADER, *rows]))
        return repo.load(tmp_path / "facts.csv", **options)

    return load


@pytest.mark.parametrize("is_validated", [False, True])
@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(["a,P,Ann,01/02/2024,,", "b,P,Bo,13/03/2024,,", FIRST[2]], id="dates respelt"),
        pytest.param([FIRST[0], 'b,P,"Bo,2024-03-13,,', FIRST[2]], id="a quotation mark left open"),
        pytest.param([*FIRST[:2], "c,P,Cyril,,c1,"], id="refused by the database"),
    ],
)
def test_a_table_that_may_have_lost_a_row_to_a_refusal_is_not_stored(db, repo, load, rows, is_validated):
    load(*FIRST)
    if is_validated:
        facts(db, repo)
    before = repo.checkpoint()
    report = load(*rows, "d,P,Di,,,")
    assert (report.created, report.refused > 0, repo.checkpoint()) == (0, True, before)
    assert "was not stored" in report.notes[0]
    assert facts(db, repo) == ["Ann", "Bo", "Cy"]


def test_once_it_is_mended_its_changes_count(db, repo, load):
    load(*FIRST)
    rows = ["a,P,Ann,01/02/2024,,", "d,P,Di,,,"]
    assert load(*rows).refused == 1
    assert load(*rows, dates="day-first").refused == 0
    assert facts(db, repo) == ["Ann", "Di"]
    assert repo.verify().ok


def test_a_refused_row_that_can_be_no_earlier_one_holds_nothing_up(db, repo, load):
    load(*FIRST)
    assert load(*FIRST, "d,P,Di,,,", "e,P,Ed,soon,,").created == 1
    assert load(FIRST[0], "f,P,Fay,,,", "e,P,Ed,soon,,").created == 1
    assert facts(db, repo) == ["Ann", "Fay"]


@pytest.mark.parametrize("verb", ["load", "ingest"])
def test_a_refused_revision_does_not_bring_back_the_one_before(db, repo, tmp_path, verb):
    path = tmp_path / "documents.csv"

    def read(*rows):
        path.write_text("\n".join(["document_id,source_id,text,published_at", *rows]))
        return (repo.load(path) if verb == "load" else repo.ingest(path, extract=False)).problems

    read("memo,s,In Oslo.,", "memo,s,In Bern.,")
    cited = {"source_document_id": "memo", "quote": "Bern", "extractor_version": "1"}
    repo.append([{"subject_id": "a", "predicate": "IN", "value": "Bern", **cited}])
    problems = read("memo,s,In Oslo.,", "memo,s,In Bern.,01/02/2024")
    assert (sorted(each.line for each in problems), facts(db, repo)) == ([2, 3], ["Bern"])
    assert (read("memo,s,In Oslo.,"), facts(db, repo)) == ([], [])
