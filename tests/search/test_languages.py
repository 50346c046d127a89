"""Keywords in other languages, and exact identifiers."""

import json

import pytest

from ledger import Ledger
from ledger.testing import WordEmbedder
from tests.support.common import work
from tests.support.documents import CASE_FILES, needs_case_files

# A text, and a query with one of its words in another form.
TEXTS = {
    "ko": ("우리는 지난달에 제주도로 여행을 갔다.", "제주도"),
    "de": ("Die alten Häuser am Hafen wurden im letzten Jahr verkauft.", "Haus"),
    "fr": ("Les chevaux courent dans la prairie depuis ce matin.", "cheval"),
    "es": ("Los niños cantaban una canción en la plaza del pueblo.", "cantar"),
    "it": ("Le biciclette nuove sono parcheggiate davanti alla stazione.", "bicicletta"),
    "pt": ("Os trabalhadores não receberam os salários deste mês.", "trabalhador"),
    "nl": ("De boeken liggen al weken op de tafel in de keuken.", "boek"),
    "sv": ("Flickorna läste tidningen i trädgården hela eftermiddagen.", "flicka"),
    "fi": ("Kirjastossa on paljon uusia lehtiä tällä viikolla.", "kirjasto"),
    "hu": ("A gyerekek a kertben játszottak egész délután.", "kert"),
    "tr": ("Öğrenciler kitapları dün akşam okula getirdiler.", "kitap"),
    "el": ("Οι άνθρωποι περιμένουν στο λιμάνι.", "άνθρωπος"),
    "ar": ("ذهب المعلمون إلى المدرسة", "معلم"),
    "ta": ("மரங்கள் உயரமாக வளர்கின்றன", "மரங்களில்"),
}


def first(repo, query, **options):
    [best] = repo.search(query, 1, **options).passages
    return best.document_id if best.score > 0 else None


def test_another_form_of_a_word_is_found_by_keywords(db, repo):
    repo.add_documents({"document_id": code, "text": text, "source_id": "news"} for code, (text, _) in TEXTS.items())
    work(db, only=["chunker", "index"])
    assert {code: first(repo, query) for code, (_, query) in TEXTS.items()} == {code: code for code in TEXTS}


def test_the_text_with_the_exact_identifier_comes_first(db, repo):
    held = {
        "2.10.1": "Released as v2.10.1.",
        "v2.1.10": "Get tool-2.1.10.tar.gz now",
        "2.1.10-rc1": "(2.1.10-rc1)",
        "10.0.1.2": "Bound to 10.0.1.2:8080",
        "10.0.2.1": "Bound to 10.0.2.1.",
        "CVE-2024-4708": "See https://example.org/advisories/CVE-2024-4708",
        "cve-2024-47081": "Mends CVE-2024-47081.",
        "ann.lee@example.org": "Ask Ann.Lee@example.org",
        "lee.ann@example.org": "Ask lee.ann@example.org",
        "max_pool_size": "Set max_pool_size.",
        "E4012": "E4012",
    }
    repo.add_documents({"document_id": name, "text": text, "source_id": "news"} for name, text in held.items())
    crowd = "What went wrong with it? Version 2, 1 and 10 of cve 2024, max size pool, ann lee at example org."
    repo.add_documents(
        {"document_id": f"x{n}", "text": f"{crowd} {n}", "title": "What went wrong", "source_id": "news"}
        for n in range(25)
    )
    work(db)
    assert {name: first(repo, f"What went wrong with {name}?") for name in held} == {name: name for name in held}


@needs_case_files
@pytest.mark.parametrize("name", ["korean", "versions"])
@pytest.mark.parametrize("embedder", [None, WordEmbedder()], ids=["local", "words"])
def test_the_shared_cases(cluster, database, name, embedder):
    questions = [json.loads(line) for line in (CASE_FILES / f"{name}-questions.jsonl").read_text().splitlines()]
    with Ledger.connect(cluster.url(database), embedder) as db:
        repo = db.repository("default", ["default"])
        repo.ingest(CASE_FILES / f"{name}.jsonl", extract=False)
        work(db)
        assert [[first(repo, each["question"])] for each in questions] == [
            each["required_documents"] for each in questions
        ]
