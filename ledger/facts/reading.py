"""Reading facts and their lineage. The rules themselves are in SQL."""

from collections.abc import Iterable
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Annotated, NamedTuple, Self

from pydantic import Field

from ledger.db.database import Row
from ledger.db.session import Session
from ledger.records import fields
from ledger.records.results import (
    ComparedStatement,
    Decision,
    Evidence,
    Explanation,
    Fact,
    FactChange,
    FactVersion,
    FeedItem,
    JudgedValue,
    Neighbour,
)
from ledger.records.times import TimeLike

Position = Annotated[int, Field(ge=0, lt=2**63)]
FACT_COLUMNS = ", ".join(Fact.__dataclass_fields__)
FIELDS_OF_FACT = ", ".join(f"(fact).{name}" for name in Fact.__dataclass_fields__)


class View(NamedTuple):
    """The two clocks, and the weight under which sources are left out."""

    valid_at: datetime | None
    known_at: datetime | None
    min_weight: float

    @classmethod
    def checked(cls, valid_at: TimeLike | None, known_at: TimeLike | None, min_weight: float) -> Self:
        return cls(
            fields.instant("valid_at", valid_at),
            fields.instant("known_at", known_at),
            fields.checked(fields.Share, "min_weight", min_weight),
        )


def _about(subject: str, predicate: str | None) -> tuple[str, str | None]:
    return fields.checked(fields.Id, "subject", subject), fields.optional(fields.Id, "predicate", predicate)


def facts(session: Session, subject: str | None, predicate: str | None, view: View) -> list[Fact]:
    rows = session.rows(
        f'select {FACT_COLUMNS} from ledger.facts_at(%s, %s, %s, %s, %s) order by subject_id collate "C",'
        ' predicate collate "C", coalesce(object_id, value::text) collate "C", fact_id',
        *view,
        fields.optional(fields.Id, "subject", subject),
        fields.optional(fields.Id, "predicate", predicate),
    )
    return [Fact.from_row(row) for row in rows]


def neighbours(session: Session, entity_id: str, view: View) -> list[Neighbour]:
    rows = session.rows(
        f"select entity_id, name, type, direction, {FIELDS_OF_FACT} from ledger.neighbours(%s, %s, %s, %s)",
        fields.checked(fields.Id, "entity_id", entity_id),
        *view,
    )
    return [Neighbour.from_row(row, fact=Fact.from_row(row)) for row in rows]


def names(session: Session, entity_ids: Iterable[str]) -> dict[str, str]:
    rows = session.rows(
        "select * from ledger_data.names_of(%s::text[])",
        fields.checked(list[fields.Id], "entity_ids", list(entity_ids)),
    )
    return {row["given"]: row["name"] for row in rows}


def history(session: Session, subject: str, predicate: str | None, view: View) -> list[FactVersion]:
    rows = session.rows("select * from ledger.history(%s, %s, %s, %s, %s)", *_about(subject, predicate), *view)
    return [FactVersion.from_row(row) for row in rows]


def why(session: Session, subject: str, predicate: str | None, view: View) -> list[Explanation]:
    rows = session.rows(  # As text, 1 and true stay apart, which in Python they would not.
        "select *, value::text as value_text from ledger.why(%s, %s, %s, %s, %s)",
        *_about(subject, predicate),
        *view,
    )
    explanations = []
    for _, of_fact in groupby(rows, key=lambda row: row["fact_id"]):
        values = [
            list(group) for _, group in groupby(of_fact, key=itemgetter("object_id", "value_text", "unit", "is_denial"))
        ]
        first, *rivals = [_judged(group) for group in values]
        explanations.append(Explanation.from_row(values[0][0], **vars(first), rivals=rivals))
    return explanations


def _judged(rows: list[Row]) -> JudgedValue:
    evidence = [
        Evidence.from_row(
            row,
            status=row["claim_status"],
            reason=row["claim_reason"],
            decisions=[
                Decision.from_row(each, known_at=each["known_at"] and datetime.fromisoformat(each["known_at"]))
                for each in row["decisions"]
            ],
        )
        for row in rows
    ]
    return JudgedValue.from_row(
        rows[0], status=rows[0]["value_status"], reason=rows[0]["value_reason"], evidence=evidence
    )


def changes(session: Session, since: TimeLike, until: TimeLike | None) -> list[FactChange]:
    rows = session.rows(
        'select * from ledger.changes(%s, %s) order by subject_id collate "C", predicate collate "C", fact_id',
        fields.instant("since", since),
        fields.instant("until", until),
    )
    return [FactChange.from_row(row) for row in rows]


def compare_extractors(session: Session, first: str, second: str) -> list[ComparedStatement]:
    rows = session.rows(
        'select * from ledger.compare_extractors(%s, %s) order by source_document_id collate "C",'
        ' subject_id collate "C", predicate collate "C", coalesce(object_id, value::text) collate "C", found_by,'
        ' valid_from, valid_to, stance, unit collate "C"',
        fields.checked(fields.Id, "first", first),
        fields.checked(fields.Id, "second", second),
    )
    return [ComparedStatement.from_row(row) for row in rows]


def feed(session: Session, after: int, limit: int) -> list[FeedItem]:
    rows = session.rows(
        "select * from ledger.feed(%s::bigint, %s::integer)",
        fields.checked(Position, "after", after),
        fields.checked(fields.Count, "limit", limit),
    )
    return [FeedItem.from_row(row) for row in rows]
