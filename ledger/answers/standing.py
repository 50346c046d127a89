"""When each piece of evidence was said, by whom, whether it still stands, and what is said against it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ledger.answers.results import Exhibit, Sentence, statement
from ledger.db.database import Row
from ledger.db.session import Session
from ledger.facts import citations
from ledger.facts.reading import View
from ledger.records.results import Citation
from ledger.text import words

CURRENT, CONTESTED, UNCONFIRMED, RETRACTED = "current", "contested", "unconfirmed", "retracted"
UNCHECKED = "unchecked"  # a passage from which no claim was drawn
SOUND = (CURRENT, UNCHECKED)
IN_FORCE = ("current", "upheld")
LIVE_SIDES = (*IN_FORCE, "conflict", "denied", "overruled")
# Under this, a source's word alone makes no fact by default.
TRUSTED_WEIGHT = 0.5
MOST_OPPONENTS = MOST_NOTES = 4
CITATIONS_OF_A_SIDE = 2
LONGEST_NOTE = 300


@dataclass(frozen=True)
class ContestSide:
    """The live claims of one value, or of its denial, strongest first."""

    claims: list[Row]
    citations: list[Citation]

    @property
    def exhibit(self) -> Exhibit:
        return _described(Exhibit("fact", f"{_said(self.claims[0])} (contested).", self.citations), self.claims)

    @property
    def sentence(self) -> Sentence:
        first = self.claims[0]
        date = f", {first['said_on']}" if first["said_on"] else ""
        source = f"{first['source_id']} (weight {first['weight']:.2g}{date})"
        return Sentence(f"That is contested. According to {source}: {_said(first)}.", self.citations, True)


class Standing:
    """What the ledger makes of the claims and passages that some exhibits cite, for one caller at one time."""

    def __init__(self, session: Session, exhibits: Iterable[Exhibit], view: View) -> None:
        cited = list(dict.fromkeys(citation for each in exhibits for citation in each.citations))
        passages = [each for each in cited if each.claim_id is None]
        listed = json.dumps([{**vars(each), "place": place} for place, each in enumerate(passages)])
        with session.statements() as transaction:
            rows = transaction.rows("select * from ledger_data.passage_standing(%s::jsonb, %s)", listed, view.known_at)
            self._passages = {passages[row["place"]]: row for row in rows}
            asked = sorted({claim_id for each in cited for claim_id in self._claim_ids(each)})
            rows = transaction.rows("select * from ledger_data.claim_standing(%s::text[], %s, %s, %s)", asked, *view)
            # A claim has several rows if it went away and came back, or if its end denies its value.
            preferred = sorted(rows, key=lambda row: (not row["is_denial"], row["status"] == "live"))
            self._claims = {row["claim_id"]: row for row in preferred}
            self._sides: dict[str, dict[object, list[Row]]] = defaultdict(lambda: defaultdict(list))
            for row in filter(_is_live, rows):
                self._sides[row["fact_id"]][_side_key(row)].append(row)
            contests = [sides.values() for sides in self._sides.values() if len(sides) > 1]
            shown = [row["claim_id"] for sides in contests for side in sides for row in side[:CITATIONS_OF_A_SIDE]]
            self._cited = citations.of_claims(transaction, shown) if shown else {}

    def marked(self, exhibit: Exhibit) -> Exhibit:
        """The exhibit with its date, source, weight, status and notes."""
        claims = [row for each in exhibit.citations for row in self._claims_in(each)]
        doubts = self._doubts(claims)
        passage = next((self._passages[each] for each in exhibit.citations if each in self._passages), None)
        if passage is None and claims:
            status = doubts[0][0] if doubts else CURRENT
            return replace(_described(exhibit, claims), status=status)
        if passage is None:
            return exhibit
        kinds = ", ".join(dict.fromkeys(status for status, _ in doubts))
        if kinds:
            is_mixed = any(self._status(row) == CURRENT for row in claims)
            status = f"partly {kinds}" if is_mixed else kinds
        elif any(self._status(row) == CURRENT for row in claims):
            status = CURRENT
        elif claims and all(row["status"] == RETRACTED for row in claims):
            status = RETRACTED
        else:
            status = UNCONFIRMED if passage["weight"] < TRUSTED_WEIGHT else UNCHECKED
        return replace(
            exhibit,
            said_on=passage["said_on"],
            source_id=passage["source_id"],
            weight=passage["weight"],
            status=status,
            notes=[f"{status}: {said}"[:LONGEST_NOTE] for status, said in doubts[:MOST_NOTES]],
        )

    def with_opponents(self, exhibits: Iterable[Exhibit]) -> list[Exhibit]:
        """Each exhibit, marked, and after one that states a contested fact, the other sides."""
        listed: list[Exhibit] = []
        seen: set[str | None] = set()
        for exhibit in exhibits:
            listed.append(self.marked(exhibit))
            seen.update(each.claim_id for each in exhibit.citations)
            claims = [row for each in exhibit.citations if each.claim_id for row in self._claims_in(each)]
            for side in (side for row in claims for side in self._opponents(row)):
                if seen.isdisjoint(row["claim_id"] for row in side.claims):
                    seen.update(row["claim_id"] for row in side.claims)
                    listed.append(side.exhibit)
        return listed

    def with_both_sides(self, sentences: Sequence[Sentence]) -> tuple[list[Sentence], bool]:
        """Adds each side of a contest that the sentences leave out, and says whether they touch any contest."""
        used = [list(self._claims_used(each)) for each in sentences]
        heard = {_side_key(row) for rows in used for row in rows}
        completed = []
        for sentence, rows in zip(sentences, used, strict=True):
            completed.append(sentence)
            for side in (side for row in rows for side in self._opponents(row)):
                if _side_key(side.claims[0]) not in heard:
                    heard.add(_side_key(side.claims[0]))
                    completed.append(side.sentence)
        return completed, any(self._status(row) == CONTESTED for rows in used for row in rows)

    def _claim_ids(self, citation: Citation) -> list[str]:
        if citation.claim_id is not None:
            return [citation.claim_id]
        return self._passages[citation]["claim_ids"] if citation in self._passages else []

    def _claims_in(self, citation: Citation) -> list[Row]:
        return [self._claims[each] for each in self._claim_ids(citation) if each in self._claims]

    def _claims_used(self, sentence: Sentence) -> Iterator[Row]:
        """A passage says many things, so one of its claims counts only if the sentence has a word of its value."""
        said = set(words.terms(sentence.text))
        for citation in sentence.citations:
            for row in self._claims_in(citation):
                if citation.claim_id or sentence.text.count(citation.quote) or said & set(words.terms(_value(row))):
                    yield row

    def _opponents(self, claim: Row) -> list[ContestSide]:
        if not _is_live(claim):
            return []
        contrary = [rows for rows in self._sides[claim["fact_id"]].values() if _are_contrary(claim, rows[0])]
        sides = [
            ContestSide(rows, [self._cited[id] for row in rows if (id := row["claim_id"]) in self._cited])
            for rows in contrary[:MOST_OPPONENTS]
        ]
        # An erasure may have committed between the queries.
        return [each for each in sides if each.citations]

    def _status(self, claim: Row) -> str:
        if _is_live(claim):
            return CONTESTED if claim["is_contested"] or self._opponents(claim) else CURRENT
        status: str = claim["side_status"] if claim["status"] == "live" else claim["status"]
        return UNCONFIRMED if status in ("candidate", "unsupported") else status

    def _doubts(self, claims: list[Row]) -> list[tuple[str, str]]:
        """The status and words of each statement that is not simply current."""
        judged = [(self._status(row), _said(row)) for row in claims]
        sound = {said for status, said in judged if status == CURRENT}
        # What was retracted is not repeated, and an outdated claim was about other words.
        passed_over = (CURRENT, RETRACTED, "outdated")
        return [
            (status, said) for status, said in dict.fromkeys(judged) if status not in passed_over and said not in sound
        ]


def _described(exhibit: Exhibit, claims: list[Row]) -> Exhibit:
    """With the latest date and the weightiest source of its claims."""
    best = max(claims, key=lambda row: row["weight"])
    losing = all(_is_live(row) and row["side_status"] not in IN_FORCE for row in claims)
    return replace(
        exhibit,
        said_on=max((row["said_on"] for row in claims if row["said_on"]), default=None),
        source_id=best["source_id"],
        weight=best["weight"],
        status=CONTESTED,
        notes=["Another side of its contest ranks higher."] if losing else [],
    )


def _is_live(claim: Row) -> bool:
    return bool(claim["status"] == "live" and claim["side_status"] in LIVE_SIDES)


def _side_key(claim: Row) -> tuple[object, ...]:
    return claim["fact_id"], claim["value_key"], claim["is_denial"]


def _are_contrary(one: Row, other: Row) -> bool:
    if one["value_key"] == other["value_key"]:
        return bool(one["is_denial"] != other["is_denial"])
    return not one["is_denial"] and other["side_status"] in ("current", "conflict")


def _value(claim: Row) -> str:
    return str(claim["object_name"] if claim["value"] is None else claim["value"])


def _said(claim: Row) -> str:
    said = statement(claim["subject_name"], claim["predicate"], _value(claim), claim["unit"])
    return f"It is not so that {said}" if claim["is_denial"] else said
