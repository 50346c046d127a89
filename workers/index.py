"""Keeps the keyword index of passages and claims."""

from collections import Counter
from functools import lru_cache

from pydantic_core import to_json

from ledger.jobs.workers import Job, Worker
from ledger.text import words

TITLE_WEIGHT = 2
_terms = lru_cache(maxsize=20_000)(words.terms)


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


def _filed(kind: str, title: str | None, text: str) -> tuple[int, dict[str, int]]:
    """The length of an item, and the frequency of each of its terms."""
    if kind == "claim":
        # Its text is a few ids, most of which other claims have too.
        found = [term for part in text.split(" ") for term in _terms(part)]
        once = dict.fromkeys(found, 1)
        return len(found), once if len(once) == len(found) else Counter(found)
    title = title or ""
    terms = Counter(words.terms(title) * TITLE_WEIGHT + words.terms(text))
    length = terms.total()
    terms.update(words.MENTION + name for name in words.mentions(f"{title}\n{text}"))
    if name := words.title_name(title):
        terms[words.TITLE + name] = 1
    return length, terms
