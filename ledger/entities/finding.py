"""Finding entities by name."""

from dataclasses import dataclass

from ledger.db import halfvec
from ledger.db.session import Session
from ledger.entities import likeness
from ledger.models import embedding
from ledger.records import fields
from ledger.records.fields import Limit
from ledger.text import name_keys

SMALLEST_POOL = 50
# Above any score that likeness can give, so that an id comes first, and then an exact name.
EXACT_ID, EXACT_NAME = 3.0, 2.0


@dataclass(frozen=True)
class FoundEntity:
    entity_id: str
    name: str
    type: str | None
    score: float


def find(
    session: Session,
    embedder: embedding.Embedder | None,
    name: str,
    limit: int,
    kind: str | None,
    *,
    by_spelling: bool = True,
) -> list[FoundEntity]:
    """Spelling and meaning count equally. Either can be left out, to measure the other."""
    name, limit = fields.checked(fields.Words, "name", name), fields.checked(Limit, "limit", limit)
    kind = fields.optional(fields.Id, "type", kind)
    model = vector = None
    if embedder:
        model = embedding.model_name(embedder)
        [vector] = embedding.embed(embedder, [name[: likeness.LONGEST_COMPARED]])
    with session.statements() as transaction:
        rows = transaction.rows(
            "select * from ledger_data.find_names(%s, %s::bigint[], %s, %s, %s, %s::integer)",
            *(
                name,
                name_keys.loose_keys(name) if by_spelling else [],
                model,
                halfvec.one(transaction, vector),
                kind,
                max(SMALLEST_POOL, 2 * limit),
            ),
        )

    inexact = [row for row in rows if not row["is_exact"]]
    ranked = [(EXACT_NAME if row["matched"] else EXACT_ID, row) for row in rows if row["is_exact"]]
    for row, spelling in zip(inexact, likeness.spellings(name, [row["matched"] for row in inexact]), strict=True):
        # A name that has no vector yet goes by its spelling alone.
        signals = [each for each in (spelling if by_spelling else None, row["similarity"]) if each is not None]
        ranked.append((max(sum(signals) / len(signals), 0.0), row))

    best: dict[str, FoundEntity] = {}
    for score, row in sorted(ranked, key=lambda pair: (-pair[0], pair[1]["entity_id"])):
        best.setdefault(row["entity_id"], FoundEntity(row["entity_id"], row["name"], row["type"], min(score, 1.0)))
    return list(best.values())[:limit]
