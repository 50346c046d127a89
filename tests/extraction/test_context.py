"""What a chunk stands under reaches the model, the checker and search, and quotes cite the right place."""

import json
import re
from itertools import permutations

import pytest

from ledger import Ledger
from ledger.models.embedding import LocalEmbedder
from ledger.settings import Settings
from tests.support.common import ROOT, WordEmbedder, dump, work
from tests.support.scripted_model import NOTHING, approve, last_message, reader, relation

CASES = ROOT.parent / "shared" / "cases" / "files"
needs_cases = pytest.mark.skipif(not CASES.exists(), reason="the shared cases are not beside the checkout")
FILLER = "Nothing more is known of it. " * 5


@pytest.fixture(autouse=True)
def _script(model):
    model.script.update(extract=reader, glean=NOTHING, check=approve)


@pytest.fixture
def ingest(db, repo, tmp_path):
    def run(text, **options):
        (tmp_path / "notes.txt").write_text(text)
        repo.ingest(tmp_path / "notes.txt", **options)
        work(db)

    return run


def statements(model):
    return [each for asked in model.asked("check") for each in json.loads(asked)["statements"].values()]


@pytest.mark.core
def test_a_heading_reaches_the_model_the_checker_and_search_until_erased(cluster, database, db, repo, model, ingest):
    text = f"# Ports\n\n## Zanzibar\n\n{FILLER}\n\n{FILLER}Acme makes anvils.\n\n## Quito\n\nNone."
    ingest(text, chunk_size=200)
    [asked] = [each for each in model.asked("extract") if "anvils" in each]
    assert asked.endswith(f"\nPorts > Zanzibar\nPassage:\n{FILLER}Acme makes anvils.")
    assert [each["under"] for each in statements(model)] == ["Ports > Zanzibar"]
    found = repo.search("Zanzibar").passages[:2]
    assert {(each.context, each.text == text[each.span_start : each.span_end]) for each in found} == {
        ("Ports > Zanzibar", True)
    }
    repo.erase(document=found[0].document_id, reason="asked to")
    work(db)
    assert "zanzibar" not in dump(cluster, database).lower()


@pytest.mark.core
def test_the_workers_give_chunks_the_context_that_they_lack(db, superuser, ingest):
    ingest(f"# Ports\n\n{FILLER}\n\n{FILLER}", chunk_size=200, extract=False)
    superuser.execute("update ledger_data.chunks set context = null")
    superuser.execute("call ledger_data.enqueue_refill('contexts')")
    work(db)
    assert db.sql("select context from ledger.chunks") == [{"context": "Ports"}] * 2


def test_a_new_heading_has_the_text_under_it_read_and_embedded_again(model, ingest, monkeypatch):
    text = f"# Ports\n\n## Zanzibar\n\n{FILLER}\n\n{FILLER}Acme makes anvils.\n\n## Quito\n\nBolt makes nails."
    ingest(text, chunk_size=200)
    embedded, embed = [], WordEmbedder.embed
    monkeypatch.setattr(WordEmbedder, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    model.requests.clear()
    ingest(text.replace("Zanzibar", "Mombasa"), chunk_size=200)
    for texts in (model.asked("extract"), [each for each in embedded if "\n" in each]):
        assert sorted(("Mombasa" in each, "anvils" in each) for each in texts) == [(True, False), (True, True)]


def test_the_same_text_under_two_headings_is_read_under_each(model, ingest):
    ingest("".join(f"# {town}\n\n{FILLER}\n\n{FILLER}It is shut.\n\n" for town in ("Oslo", "Bern")), chunk_size=200)
    assert sorted("Bern" in each for each in model.asked("extract") if "shut" in each) == [False, True]


def test_the_end_of_a_chunk_too_long_for_the_embedder_is_found_by_meaning(cluster, database):
    start = "".join(f"| {n * 37 % 997} | {n * 91 % 883}.{n % 7} |\n" for n in range(90))
    endings = {"zebras": "The zebras crossed the river.", "violin": "The violinist tuned her strings.", "none": ""}
    with Ledger.connect(cluster.url(database), LocalEmbedder(Settings().cache)) as local:
        repo = local.repository("default", ["default"])
        for number, ending in enumerate(endings.values()):
            repo.add_document(str(number), start + ending, source_id="s")
        work(local)
        assert len(local.sql("select * from ledger.chunks")) == 3
        found = [repo.search(query).passages[0].document_id for query in ("striped African animals", "a musician")]
    assert found == ["0", "1"]


@needs_cases
def test_each_row_of_the_long_table_is_read_and_checked_with_its_header(db, repo, model):
    def read(body):
        told = last_message(body)
        header = re.search(r"\| Depot \| Vans \| (\w+) \|", told)
        rows = re.finditer(r"\| (\w+ Depot) \| (\d+) \| (\d+) \|", told)
        found = [relation(" ".join(row.groups()), row[1], header[1], row[3], object_type="number") for row in rows]
        return {**NOTHING, "relations": found}

    model.script["extract"] = read
    repo.ingest(CASES / "long-table.md")
    work(db, without=["judge"])
    assert db.sql("select predicate, count(*) from ledger.facts group by 1") == [{"predicate": "DRIVERS", "count": 60}]
    assert {each["under"] for each in statements(model)} == {"Depots\n| Depot | Vans | Drivers | Opened |"}


@needs_cases
def test_the_end_of_the_long_message_has_its_speaker(db, repo, model):
    repo.ingest(CASES / "long-message.json")
    work(db)
    [asked] = [each for each in model.asked("extract") if "sesame" in each]
    assert "Tomas Berg:" in asked
    [passage] = [each for each in repo.search("Tomas Berg sesame").passages if "sesame" in each.text]
    assert (passage.context, "Tomas" in passage.text) == ("Tomas Berg:", False)


@needs_cases
def test_the_words_of_the_hyphenated_pdf_are_quoted_and_found(db, repo, model):
    quotes = ["Halden Group acquired Verity Pharmaceuticals", "The firm makes anticoagulants"]
    model.script["extract"] = {**NOTHING, "relations": [relation(each, "Halden", "SAYS", each) for each in quotes]}
    repo.ingest(CASES / "hyphens.pdf")
    work(db)
    assert db.sql("select state from ledger.claims") == [{"state": "accepted"}] * 2
    assert repo.search("pharmaceuticals").passages[0].score > 0


@needs_cases
@pytest.mark.parametrize("names", list(permutations(["Ada Crane", "Bea Doyle"])))
def test_each_patient_cites_her_own_sentence(db, repo, model, names):
    found = [relation("She takes warfarin.", name, "TAKES", "warfarin", subject_type="person") for name in names]
    model.script["extract"] = {**NOTHING, "relations": found}
    repo.ingest(CASES / "repeated-quote.txt")
    work(db)
    rows = db.sql("select subject_name, span_start, span_end from ledger.lineage")
    assert sorted(tuple(row.values()) for row in rows) == [("Ada Crane", 38, 57), ("Bea Doyle", 98, 117)]


def test_a_dry_run_counts_the_chunks_whose_heading_alone_changed(repo, model, ingest, tmp_path):
    text = f"# Zanzibar\n\n{FILLER}\n\n{FILLER}Acme makes anvils."
    ingest(text, chunk_size=200)
    assert repo.ingest(tmp_path / "notes.txt", chunk_size=200, dry_run=True).chunks_to_extract == 0
    (tmp_path / "notes.txt").write_text(text := text.replace("Zanzibar", "Quito"))
    estimate = repo.ingest(tmp_path / "notes.txt", chunk_size=200, dry_run=True)
    model.requests.clear()
    ingest(text, chunk_size=200)
    assert estimate.chunks_to_extract == len(model.asked("extract")) == 2
