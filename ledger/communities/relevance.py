"""BM25 over a few texts, with the terms and formula of search. Extracts are made at each read, so no index has them."""

from collections import Counter
from collections.abc import Sequence

from pydantic_core import to_json

from ledger.db.database import Transaction
from ledger.text import words

# Stems cover only English and Russian, and not all their names. So words also match by how they start.
START_LENGTH = 6
SCORES = """
    select place, sum(ledger_data.bm25(rarity, frequency, length, %s) order by term) as score
    from (
        select *, ledger_data.rarity(count(*) over (partition by term), %s) as rarity
        from json_to_recordset(%s::json) as matches (place integer, term text, frequency integer, length integer)
    ) weighed
    group by place
"""


def scores(transaction: Transaction, query: str, texts: Sequence[str]) -> list[float]:
    wanted = _bag(query).keys()
    bags = [_bag(text) for text in texts]
    lengths = [bag.total() for bag in bags]
    matches = [
        {"place": place, "term": term, "frequency": bag[term], "length": lengths[place]}
        for place, bag in enumerate(bags)
        for term in wanted & bag.keys()
    ]
    if not matches:
        return [0.0] * len(texts)
    rows = transaction.run(SCORES, sum(lengths) / len(texts), len(texts), to_json(matches).decode())
    found = {row.place: row.score for row in rows}
    return [found.get(place, 0.0) for place in range(len(texts))]


def _bag(text: str) -> Counter[str]:
    starts = (f"{word[:START_LENGTH].casefold()}*" for word in words.split(text) if len(word) >= START_LENGTH)
    return Counter([*words.terms(text), *starts])
