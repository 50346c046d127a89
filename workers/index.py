"""Keeps the keyword index of passages and of events' claims."""

from collections import Counter

from pydantic_core import to_json

from ledger.jobs.workers import Job, Worker
from ledger.text import identifiers, languages, words

TITLE_WEIGHT = 2


class Index(Worker):
    # Not the embedder's lane, so keywords work long before the vectors are there.
    lane = "index"
    batch_size = 2_000

    def run(self, job: Job) -> None:
        with job.finishing() as transaction:
            texts = transaction.run(
                "select * from ledger_data.texts_to_index(%s::bigint[], %s)", job.records, job.is_refiling
            )
            filed = to_json({item_no: _filed(*text) for item_no, *text in texts.all()}).decode()
            transaction.run(
                "select ledger_data.store_terms(%s, %s::bigint[], %s::jsonb)", words.VERSION, job.records, filed
            )


def _filed(title: str | None, speaker: str | None, text: str) -> tuple[int, dict[str, int]]:
    """The length of an item, and the frequency of each of its terms."""
    title = title or ""
    whole = f"{title}\n{text}"
    terms = Counter(words.terms(title) * TITLE_WEIGHT + words.terms(text))
    length = terms.total()
    terms.update(languages.terms(whole))
    terms.update(identifiers.filed(whole))
    terms.update(words.MENTION + name for name in words.mentions(whole))
    terms.update(words.SPEAKER + term for term in words.terms(speaker or ""))
    if name := words.title_name(title):
        terms[words.TITLE + name] = 1
    return length, terms
