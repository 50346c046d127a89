"""Search over passages: what may be shown, the walk, the index's upkeep, and scoring."""

import json
import re

import pytest
from psycopg.conninfo import make_conninfo

from ledger import ALL_SCOPES, InvalidInput, Ledger
from tests.support.common import ACME, DATA, WordEmbedder, dump, needs_data, say, work, write_folder

INDEX = ("search_items", "search_postings", "search_totals", "passage_vectors")


def add(repo, source="news", **texts):
    for document_id, text in texts.items():
        title, _, body = text.rpartition("|")
        repo.add_document(document_id, body, source_id=source, title=title or None)


def add_others(repo, text="The founder of a shop was born in a town", count=60):
    repo.add_documents({"document_id": f"x{n}", "text": f"{text} {n}.", "source_id": "news"} for n in range(count))


def found(repo, query, limit=10, **options):
    return [each.document_id for each in repo.search(query, limit, **options).passages]


def index(superuser):
    return [superuser.execute(f"select t::text from ledger_data.{name} t order by 1").fetchall() for name in INDEX]


def test_a_passage_is_the_exact_characters_of_its_revision(db, repo):
    text = "Ships sail. " * 200 + "\r\n\r\nThe e\u0301lan of a zeppelin \U0001f388."
    revision = repo.add_document("long", text, source_id="news", title="Travel")
    work(db)
    [best] = repo.search("elan zeppelins", 1, without=["vectors"]).passages
    assert (best.document_id, best.revision, best.title, best.source_id) == ("long", revision, "Travel", "news")
    assert best.text == text[best.span_start : best.span_end]
    assert best.span_start > 0


@pytest.mark.parametrize(
    ("query", "document"),
    [("паромная компания", "ru"), ("елки", "fir"), ("总部在哪里", "zh"), ("茶", "tea"), ("ferry", "z")],
)
def test_keywords_work_before_any_vector_in_any_script(db, repo, query, document):
    add(repo, a="Погода сегодня хорошая.", b="今天天气很好。", z="Two ferries left.", fir="Под ёлкой снег.")
    add(repo, ru="Офис паромной компании переехал.", zh="公司把总部迁到了新加坡。", tea="我喜欢喝绿茶。")
    work(db, only=["chunker", "index"])
    results = repo.search(query, 7)
    assert (results.passages[0].document_id, len(results.passages), results.model) == (document, 7, None)
    assert results.passages[0].score > results.passages[1].score
    assert "only keywords" in results.note


def test_a_rare_word_counts_for_more_than_a_repeated_common_one(db, repo):
    add_others(repo, "harbour harbour harbour")
    add(repo, z="zeppelin and some more words")
    work(db)
    assert found(repo, "harbour zeppelin", 1, without=["vectors"]) == ["z"]


def test_passages_come_from_the_revision_that_was_current(db, repo):
    def texts(**times):
        return [each.text for each in repo.search("office", **times).passages]

    repo.add_document("doc", "The office is in Oslo.", source_id="news", published_at="2010", title="Old")
    then = repo.settle()
    repo.add_document("doc", "The office is in Bern.", source_id="news", published_at="2020", title="New")
    work(db)
    assert texts() == ["The office is in Bern."]
    assert texts(valid_at="2015") == texts(known_at=then) == ["The office is in Oslo."]
    assert texts(valid_at="2005") == []
    repo.add_document("doc", "The office is in Oslo.", source_id="news", published_at="2022", title="Again")
    assert texts() == ["The office is in Oslo."]
    assert [repo.search("office", known_at=at).passages[0].title for at in (then, None)] == ["Old", "Again"]


def test_light_and_withdrawn_passages_crowd_out_no_others(db, repo):
    add_others(repo, "red mill", 120)
    add(repo, "registry", **{f"d{n}": f"a mill and other things {n}" for n in range(5)})
    repo.set_weight("news", 0.3)
    work(db)
    then = repo.settle()
    assert sorted(found(repo, "red mill", min_weight=0.5)) == ["d0", "d1", "d2", "d3", "d4"]
    repo.retract(source="news", reason="forged")
    repo.retract(document="d0", reason="forged")
    assert sorted(found(repo, "red mill")) == ["d1", "d2", "d3", "d4"]
    assert len(found(repo, "red mill", 1000, known_at=then)) == 125


@pytest.mark.parametrize("target", ["Ada Quill|she came from lisbon.", "Ada Quill came from lisbon."])
def test_the_walk_follows_a_mention_to_a_title_or_another_mention(db, repo, target):
    add_others(repo)
    add(repo, firm="The founder of Tidewater is Ada Quill.", person=target)
    work(db)
    question = "Where was the founder of Tidewater born?"
    assert found(repo, question, 2, without=["vectors"]) == ["firm", "person"]
    assert "person" not in found(repo, question, without=["vectors", "mentions"])


def test_the_walk_follows_only_current_facts(db, repo):
    add_others(repo)
    say(repo, "tidewater", "founder", "p1", document="firm")
    claim = say(repo, "p1", "from", "lisbon", document="zperson")
    work(db)
    question = "Where was the founder of Tidewater born?"
    assert found(repo, question, 2, without=["vectors"]) == ["firm", "zperson"]
    assert "zperson" not in found(repo, question, without=["vectors", "facts"])
    repo.retract(claim=claim, reason="wrong")
    assert "zperson" not in found(repo, question, without=["vectors"])


def test_hidden_documents_change_nothing(db, repo):
    add_others(repo, count=5)
    add(repo, firm="Tidewater|The founder of Tidewater is Ada Quill.", person="Ada Quill|She came from Lisbon.")
    say(repo, "tidewater", "founder", "p1")
    say(repo, "p1", "from", "lisbon")
    work(db)
    question = "Where was the founder of Tidewater born?"
    before = repo.search(question)
    deals = db.repository("default", ["deals"])
    for n in range(70):
        say(deals, "p1", "founder", f"tidewater {n}")
    add(deals, **{f"h{n}": "Ada Quill|The founder of Tidewater was born." for n in range(40)})
    deals.add_entities([{"entity_id": "p1", "name": "Tidewater Founder"}])
    work(db)
    assert repo.search(question) == before
    assert db.repository("default", ALL_SCOPES).search(question) != before


def test_a_search_writes_nothing(db, repo):
    say(repo, ACME, "OWNS", "mill")
    work(db)
    with Ledger.connect(make_conninfo(db.url, options="-c default_transaction_read_only=on"), WordEmbedder()) as reader:
        assert reader.repository("default", ["default"]).search("mill").facts


def test_the_index_equals_a_rebuild(db, repo, superuser, tmp_path):
    add(repo, a="Old|One text.", b="Gone soon.", c="Retracted soon.")
    say(repo, ACME, "OWNS", "mill", document="d")
    say(repo, ACME, "OWNS", "forge", document="e", confidence=0.1)
    (tmp_path / "f.txt").write_text("A sentence of some length. " * 30)
    repo.ingest(tmp_path, extract=False)
    work(db)
    add(repo, a="Zeppelin|One text.")
    add(repo, "registry", d="A second revision.")
    repo.erase(document="b")
    repo.retract(document="c", reason="wrong")
    repo.ingest(tmp_path, extract=False, chunk_size=200)
    work(db)
    assert found(repo, "zeppelin", 1, without=["vectors"]) == ["a"]
    kept_up = index(superuser)
    db.rebuild()
    assert not any(index(superuser))
    work(db)
    assert all(kept_up)
    assert index(superuser) == kept_up


def test_an_edit_embeds_only_the_new_chunk(db):
    embedder = WordEmbedder()
    first, second = "Ships sail. " * 100, "Trains run. " * 100
    with Ledger.connect(db.url, embedder) as own:
        repo = own.repository("default", ["default"])
        add(repo, doc=f"{first}\n\n{second}")
        work(own)
        embedder.seen.clear()
        add(repo, doc=f"{first}\n\n{second}Planes fly.")
        work(own)
        assert embedder.seen == ["Planes fly."]
        assert repo.search("Ships sail.", without=["keywords"]).passages[0].text == first.strip()


@pytest.mark.parametrize("whole_tenant", [False, True])
def test_erasure_leaves_no_term_or_digest(db, repo, cluster, database, superuser, whole_tenant):
    say(repo, "qqmarker", "OWNS", value="Qqmarkers", document="leak")
    add(repo, "registry", leak="Qqmarker Files|Qqmarker owns a mill.")
    work(db)
    digests = [digest for (digest,) in superuser.execute("select digest from ledger_data.passage_vectors")]
    traces = re.compile("|".join(["qqmark", *digests]), re.IGNORECASE)
    assert len(digests) == 2
    assert traces.search(repr(index(superuser)))
    db.erase_tenant("default") if whole_tenant else repo.erase(document="leak")
    assert not traces.search(dump(cluster, database))
    assert not any(index(superuser))


@pytest.mark.parametrize("query", ["the", "?!", "'); -- %s \\", "Word " * 10_000, "茶" * 5_000], ids=len)
def test_an_odd_query_still_fills_the_list(db, repo, query):
    add(repo, a="One.", b="x" * 3000 + "|" + "Y" * 1400)
    work(db)
    assert sorted(found(repo, query)) == ["a", "b"]


def test_an_unknown_signal_is_refused(repo):
    with pytest.raises(InvalidInput, match=r"without: .*keywords"):
        repo.search("mill", without=["magic"])


def test_recall_and_precision(cli, db, repo, tmp_path):
    add(repo, A="ferry harbour", B="nothing", C="ferry", X="else")
    work(db)
    question = {"question": "ferry harbour", "required_documents": ["A", "B"], "cited_documents": ["A", "X"]}
    path = write_folder(tmp_path, questions=[question]) / "questions.jsonl"
    [scores] = cli("eval", "retrieval", path, "--limit", 2, "--json").rows
    assert (scores["evidence_recall"], scores["citation_precision"]) == (0.5, 0.5)
    write_folder(tmp_path, questions=[{"question": "ferry harbour", "required_documents": ["A"]}])
    runs = [cli("eval", "retrieval", path, "--json", *option).rows[0] for option in ([], ["--no-ask"])]
    assert [each["citation_precision"] for each in runs] == [1, None]
    write_folder(tmp_path, questions=[question, {"question": "ferry"}])
    assert "questions.jsonl:2: required_documents" in cli("eval", "retrieval", path, code=1).stderr


@pytest.mark.long
@needs_data
def test_the_walk_finds_the_second_document_of_real_questions(cli, tmp_path):
    questions = [json.loads(line) for line in (DATA / "questions" / "2wiki.jsonl").read_text().splitlines()[:20]]
    documents = (DATA / "2wiki" / "documents.jsonl").read_text().splitlines()[:200]
    cli("load", write_folder(tmp_path / "load", documents=documents))
    cli("work", "--until-idle")
    held = {json.loads(line)["document_id"] for line in documents}
    write_folder(tmp_path, questions=[each for each in questions if held.issuperset(each["required_documents"])])

    def recall(*options):
        return cli("eval", "retrieval", tmp_path / "questions.jsonl", "--json", *options).rows[0]["evidence_recall"]

    assert recall() >= 0.9 > recall("--without", "mentions")


def test_a_long_document_does_not_use_up_the_hops(db, repo, tmp_path):
    chapters = [f"Marla Quint walked on through valley number {n} and saw sheep." for n in range(80)]
    chapters[40] = "Marla Quint was taught glassblowing there by Oskar Venn."
    (file := tmp_path / "book.txt").write_text("\n\n".join(chapters))
    repo.ingest(file, extract=False, chunk_size=80, chunk_overlap=0)
    add(repo, bio="Oskar Venn comes from Tromso.")
    add_others(repo)
    work(db)
    assert "bio" in found(repo, "who taught glassblowing", 3, without=["vectors"])
