"""Keeps the keyword index of passages and claims."""

import json
from collections import Counter
from typing import Any

from ledger.jobs import Job, Worker
from ledger.search import words

TITLE_WEIGHT = 2


class Index(Worker):
    # Not the embedder's lane, so keywords work long before the vectors are there.
    lane = "index"
    batch_size = 2_000

    def run(self, job: Job) -> None:
        with job.finishing() as transaction:
            texts = transaction.run("select * from ledger_data.texts_to_index(%s::bigint[])", job.records)
            rows = [_filed(*row) for row in texts]
            transaction.run("select ledger_data.store_terms(%s::bigint[], %s::json)", job.records, json.dumps(rows))


def _filed(item_no: int, kind: str, title: str | None, text: str) -> dict[str, Any]:
    title = title or ""
    terms = Counter(words.terms(title) * TITLE_WEIGHT + words.terms(text))
    length = terms.total()
    if kind == "passage":
        terms.update(words.MENTION + name for name in words.mentions(f"{title}\n{text}"))
        if name := words.title_name(title):
            terms[words.TITLE + name] = 1
    return {"item_no": item_no, "length": length, "terms": terms}
