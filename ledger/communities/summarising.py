"""Having a model summarise communities, and estimating what that would cost."""

import itertools
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ledger.communities import prompt
from ledger.communities.prompt import Line
from ledger.db.database import Row
from ledger.db.session import Session
from ledger.errors import InvalidInput, NotNow, UnusableReply
from ledger.models.chat import Chat, estimate_tokens
from ledger.records import fields

Written = dict[str, Any]
USUAL_REPLY_TOKENS = 400


@dataclass
class SummaryEstimate:
    """`calls` exceeds `communities` where children must be summarised first."""

    communities: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


def checked_levels(levels: int | Iterable[int]) -> list[int]:
    listed = levels if isinstance(levels, Iterable) else [levels]
    if checked := sorted({fields.checked(fields.Count, "levels", level) for level in listed}):
        return checked
    raise InvalidInput("give at least one level", "levels")


def choose(session: Session, levels: list[int]) -> None:
    session.write(lambda transaction: transaction.run("select ledger_data.choose_summaries(%s::integer[])", levels))


def estimate(session: Session, levels: list[int], context: int) -> SummaryEstimate:
    with session.transaction() as transaction:
        due = transaction.rows("select * from ledger_data.summaries_due(null, null, %s::integer[], null)", levels)
    report = SummaryEstimate(communities=len(due))
    seen = set()

    def count(audience_no: int, community_no: int) -> None:
        if community_no in seen:
            return
        seen.add(community_no)
        material = _material(session, audience_no, community_no, None)
        if material is None or material["written"]:
            return
        lines = prompt.fitting(_facts(material), context)
        for child in _children_needed(material, context):
            count(audience_no, child)
        request = prompt.request(lines)
        report.calls += 1
        report.prompt_tokens += estimate_tokens(json.dumps(request.schema), *(m["content"] for m in request.messages))
        report.completion_tokens += min(USUAL_REPLY_TOKENS, 100 + 50 * len(lines))

    for row in due:
        count(row["audience_no"], row["community_no"])
    return report


class Summariser:
    """Writes and stores the summaries of one audience. It holds no transaction during a call."""

    def __init__(self, session: Session, audience_no: int | None, chat: Chat, context: int, now: datetime | None):
        self._session = session
        self._audience_no = audience_no
        self._chat = chat
        self._context = context
        self._now = now
        self.failures: dict[int, UnusableReply] = {}

    def steps(self, community_no: int) -> Iterator[None]:
        """Brings a summary up to date, after those of the children that it needs. Yields after each one stored."""
        material = self._material(community_no)
        if material is None or material["written"] or community_no in self.failures:
            return
        if children := _children_needed(material, self._context):
            for child in children:
                yield from self.steps(child)
            # Read again, so that nothing which was withdrawn in the meantime is sent.
            if (material := self._material(community_no)) is None:
                return
        lines = prompt.fitting(self._lines(material, children), self._context)
        request = prompt.request(lines)
        try:
            written = self._chat.ask(self._session, request, lambda reply: prompt.parse(reply, lines))
        except UnusableReply as error:
            self.failures[community_no] = error
            return
        written |= {
            "inputs": {claim: sentence for line in lines for claim, sentence in line.inputs.items()},
            "document_ids": request.document_ids,
            "entity_ids": request.entity_ids,
            "basis": material["basis"],
            "position": material["position"],
            "model": self._chat.model,
        }
        with self._session.transaction() as transaction:
            if not transaction.value(
                "select ledger_data.store_summary(%s, %s, %s::jsonb, %s)",
                *(self._audience_no, community_no, json.dumps(written), self._now),
            ):
                raise NotNow("The community changed during the call.")
        yield

    def _material(self, community_no: int) -> Row | None:
        material = _material(self._session, self._audience_no, community_no, self._now)
        return material if material and material["is_chosen"] else None

    def _lines(self, material: Row, children: list[int]) -> Iterator[Line]:
        """The children's findings, in turns so that each is heard, and then the facts that none of them has read."""
        reports = [
            _findings(child["written"]) if child["written"] else _facts(child)[: prompt.MOST_FINDINGS]
            for child in map(self._material, children)
            if child
        ]
        covered = {claim for lines in reports for line in lines for claim in line.inputs}
        yield from (line for turn in itertools.zip_longest(*reports) for line in turn if line)
        yield from (line for line in _facts(material) if covered.isdisjoint(line.claim_ids))


def _material(session: Session, audience_no: int | None, community_no: int, now: datetime | None) -> Row | None:
    with session.transaction() as transaction:
        rows = transaction.rows(
            "select * from ledger_data.summary_material(%s, %s, %s)", audience_no, community_no, now
        )
    return rows[0] if rows else None


def _children_needed(material: Row, context: int) -> list[int]:
    """None if its own facts fit. Otherwise the highest-ranking, as many as can be heard in the context."""
    facts = _facts(material)
    return [] if len(prompt.fitting(facts, context)) == len(facts) else material["children"][: max(2, context // 100)]


def _facts(material: Row) -> list[Line]:
    return [
        Line(
            each["sentence"],
            each["claim_ids"],
            dict.fromkeys(each["claim_ids"], each["sentence"]),
            each["document_ids"],
            each["entity_ids"],
        )
        for each in material["statements"]
    ]


def _findings(written: Written) -> list[Line]:
    # A finding may draw on anything that its model read, not only on what it cites.
    made_from = written["inputs"], written["document_ids"], written["entity_ids"]
    return [Line(finding["text"], finding["claim_ids"], *made_from) for finding in written["findings"]]
