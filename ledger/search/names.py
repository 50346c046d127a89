"""The entities that a query names."""

import re
from dataclasses import dataclass

from ledger.db.database import TEXTS, Transaction, as_numbers, as_texts
from ledger.search.query import Query, terms_of
from ledger.text import name_keys, words
from ledger.text.names import abbreviated, normalise

CANDIDATES = 20
ENOUGH_OF_A_NAME = 0.5
LONGEST_NAME = 8  # words
NOT_OF_A_NAME = re.compile(r"[?!]|['\u2019]s\b")
ID_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, eq=False)
class Named:
    entity_id: str
    name: str
    type: str | None
    terms: frozenset[str]  # those of the query that name it
    share: float  # of its name


def find(transaction: Transaction, query: Query) -> list[Named]:
    """Best first. The name index finds the candidates, and each scores by how much of its name the query holds."""
    keys = set()
    for text in {query.asked.replace("?", " "), NOT_OF_A_NAME.sub("", query.asked)}:
        normal = normalise(text)
        keys |= {name_keys.whole_key(run) for run in _runs(name_keys.words(abbreviated(normal)))}
        keys |= {name_keys.word_keys(part)[0] for part in name_keys.words(normal) if part not in words.COMMON}
    phrases = {" ".join(run) for run in _runs(ID_WORD.findall(query.asked.lower()))}
    rows = transaction.rows(
        f"select * from ledger_data.search_names(%s::bigint[], {TEXTS}, %s::integer, %s, %s, %s)",
        *(as_numbers(keys), as_texts(list(phrases)), max(CANDIDATES, query.limit), *query.view),
    )
    found = [
        Named(row["entity_id"], row["name"], row["type"], terms_of(row["matched"]).intersection(query.terms), share)
        for row in rows
        if (share := query.share_of(row["matched"])) >= ENOUGH_OF_A_NAME
    ]
    best: dict[str, Named] = {}
    # Among names that the query holds whole, the longest says most.
    for each in sorted(found, key=lambda each: (-each.share, -len(each.terms), each.entity_id)):
        best.setdefault(each.entity_id, each)
    return list(best.values())


def _runs(parts: list[str]) -> list[list[str]]:
    return [
        parts[start:end]
        for start in range(len(parts))
        for end in range(start + 1, min(start + LONGEST_NAME, len(parts)) + 1)
        if not words.COMMON.issuperset(parts[start:end])
    ]
