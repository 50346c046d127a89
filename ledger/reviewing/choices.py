"""Decisions that say what the reviewer saw, and their undoing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ledger.db.database import Row, Transaction, translated_errors
from ledger.db.session import Session
from ledger.errors import Conflict, InvalidInput, NotFound
from ledger.records import fields
from ledger.writing import deciding
from ledger.writing.decider import Decider
from ledger.writing.verdicts import BATCH

Action = Literal["accept", "reject", "outdated", "prefer", "merge", "keep_apart", "undo"]
REASONS = {
    "accept": deciding.ACCEPTED,
    "reject": "rejected by a reviewer",
    "outdated": deciding.CONFIRMED,
    "prefer": "preferred by a reviewer",
    "merge": deciding.SAME,
    "keep_apart": deciding.DIFFERENT,
    "undo": deciding.UNDONE,
}
Calls = dict[str, Callable[..., object]]  # Each takes a Decider and the choice's ids.
CLAIM_CALLS: Calls = {
    "accept": lambda decider, id: decider.give("accepted", [id]),
    "reject": lambda decider, id: decider.give("rejected", [id]),
    "outdated": lambda decider, id: decider.give("outdated", [id]),
    "prefer": lambda decider, id: decider.give("preferred", [id]),
    "undo": Decider.undo_review,
}
PAIR_CALLS: Calls = {"merge": Decider.merge, "keep_apart": Decider.keep_apart, "undo": Decider.undo_pair_decision}
DEEDS = {
    "accepted": "accepted “{}” from {}",
    "rejected": "rejected “{}” from {}",
    "outdated": "marked “{}” from {} as outdated",
    "preferred": "preferred “{}” from {}",
    "undone": "undid a decision on “{}” from {}",
    "merge": "merged “{}” into “{}”",
    "unmerge": "unmerged “{}” from “{}”",
    "keep apart": "kept “{}” and “{}” apart",
    "pair undone": "undid a decision on “{}” and “{}”",
}


class Choice(fields.Record):
    """A decision on a claim, or on a pair of entities. A merge puts `entity_id` into `other_id`.

    With the `seen` of a case, or of an earlier `Decided`, it is refused if anything else has been decided there since.
    """

    action: Action
    claim_id: fields.Id | None = None
    entity_id: fields.Id | None = None
    other_id: fields.Id | None = None
    reason: fields.Words | None = None
    seen: fields.Id | None = None

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(each for each in (self.claim_id, self.entity_id, self.other_id) if each is not None)

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        calls, count = (PAIR_CALLS, 2) if self.claim_id is None else (CLAIM_CALLS, 1)
        if self.action not in calls or len(self.ids) != count:
            needs = (("a claim_id", CLAIM_CALLS), ("an entity_id and an other_id", PAIR_CALLS))
            raise ValueError(f"{self.action} takes {', or '.join(ids for ids, of in needs if self.action in of)}")
        return self


@dataclass(frozen=True)
class Decided:
    """What became of one choice. `present` means that it was so already. `message` says why one was not recorded.

    `seen` is for the next choice on the same claim or pair, such as an undo.
    """

    status: Literal["decided", "present", "conflict", "refused"]
    message: str | None
    seen: str | None


def decide(session: Session, choice: Choice | fields.Fields) -> Decided:
    checked = Choice.of(choice)
    return session.write(lambda transaction: _record(transaction, checked, session.caller.actor))


def decide_many(session: Session, choices: Iterable[Choice | fields.Fields]) -> list[Decided]:
    listed = fields.checked(Annotated[list[Any], Field(max_length=BATCH)], "choices", choices)
    return session.write(partial(_record_each, [_read(each) for each in listed], session.caller.actor))


def _read(choice: Choice | fields.Fields) -> Choice | Decided:
    try:
        return Choice.of(choice)
    except InvalidInput as error:
        return Decided("refused", str(error), None)


def _record_each(choices: Sequence[Choice | Decided], actor: str | None, transaction: Transaction) -> list[Decided]:
    listed = {place: each for place, each in enumerate(choices) if isinstance(each, Choice)}
    fresh = {place for place, each in listed.items() if each.seen and each.seen == _seen_now(transaction, each)}
    outcomes = {place: each for place, each in enumerate(choices) if isinstance(each, Decided)}
    for place, each in listed.items():
        outcomes[place] = _try(transaction, each, place in fresh, actor)
    # A later merge of the batch may have joined a pair that an earlier one had only changed.
    for place in sorted(fresh):
        if outcomes[place].status == "conflict":
            outcomes[place] = _try(transaction, listed[place], True, actor)
    return [outcomes[place] for place in range(len(choices))]


def _seen_now(transaction: Transaction, choice: Choice) -> str | None:
    try:
        with transaction.connection.begin_nested(), translated_errors():
            return _look(transaction, choice).get("seen")
    except NotFound:
        return None


def _try(transaction: Transaction, choice: Choice, was_fresh: bool, actor: str | None) -> Decided:
    try:
        with transaction.connection.begin_nested(), translated_errors():
            return _record(transaction, choice, actor, was_fresh)
    except (Conflict, InvalidInput, NotFound) as error:
        return Decided("conflict" if isinstance(error, Conflict) else "refused", str(error), None)


def _record(transaction: Transaction, choice: Choice, actor: str | None, was_fresh: bool = False) -> Decided:
    """`was_fresh` says that its `seen` held when its batch began, so only that batch can have changed anything."""
    before = _look(transaction, choice)
    if before and choice.seen not in (None, before["seen"]):
        if not was_fresh:
            raise Conflict(f"{_meanwhile(before, str(choice.seen))} Your decision was not recorded.")
        # Choices on one fact were made from one sight of it. But one merge changes what the next would join.
        if choice.claim_id is None and not (choice.action == "merge" and before["are_one"]):
            raise Conflict("Another decision of this batch changed one of the two. Look at them again.")
    call = (PAIR_CALLS if choice.claim_id is None else CLAIM_CALLS)[choice.action]
    call(Decider(transaction, actor, choice.reason or REASONS[choice.action]), *choice.ids)
    after = _look(transaction, choice)
    return Decided("present" if after["seen"] == before["seen"] else "decided", None, after["seen"])


def _look(transaction: Transaction, choice: Choice) -> Row:
    """Takes the `decide` lock. It is empty for a claim that the caller cannot see, which the decision then refuses."""
    call = "pair_under_review(%s, %s)" if choice.claim_id is None else "fact_under_review(%s)"
    return next(iter(transaction.rows(f"select * from ledger_data.{call}", *choice.ids)), {})


def _meanwhile(now: Row, seen: str) -> str:
    if now["seen"].partition(".")[0] == seen.partition(".")[0]:
        return "Meanwhile, the document was published with another sentence."
    if now["action"] is None:
        return "This is no longer as it was when you saw it."
    deed = DEEDS[now["action"]].format(*now["about"])
    why = "" if now["reason"] in REASONS.values() else f", with the reason “{now['reason']}”"
    return f"Meanwhile, {now['actor']} {deed}{why}."
