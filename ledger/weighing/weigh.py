"""Reading the contests that a caller may see, and recording the weights that they lead to."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from ledger.db.database import Transaction
from ledger.db.session import Session
from ledger.records.inputs import Source
from ledger.weighing import contests, proposing
from ledger.weighing.contests import Contest, Saying
from ledger.weighing.estimating import DEFAULT_WEIGHT
from ledger.weighing.proposing import HeldFact, KnownSource
from ledger.weighing.results import SourceGroup, SourceWeight, Weighing
from ledger.weighing.texts import Texts
from ledger.writing import definitions
from ledger.writing.call import WriteCall

SUPPORTS = """
    select ledger_data.support(witnesses, strengths)
    from rows from (jsonb_to_recordset(%s::jsonb) as (witnesses text[], strengths float8[])) with ordinality
    order by ordinality
"""


def weigh(session: Session, apply: bool, overwrite: bool, keep_facts: bool) -> Weighing:
    with session.snapshot() as transaction:
        sources, groups = _proposal(transaction, overwrite, keep_facts)
    if apply:
        sources = _recorded(session, sources)
    changed = lost = gained = 0
    if any(each.is_change for each in sources):
        before = [(each.source_id, each.old_weight, each.old_group) for each in sources]
        after = [(each.source_id, each.weight, each.group) for each in sources if each.is_change]
        with session.transaction() as transaction:
            changed, lost, gained = transaction.run(
                "select * from ledger_data.effect_of_weights(%s::jsonb, %s::jsonb)",
                *(_as_json(before), _as_json([*before, *after])),
            ).one()
    return Weighing(sources, groups, changed, lost, gained, apply)


def _proposal(
    transaction: Transaction, overwrite: bool, keep_facts: bool
) -> tuple[list[SourceWeight], list[SourceGroup]]:
    known = sorted(KnownSource(*row) for row in transaction.run("select * from ledger_data.sources_to_weigh()"))
    if overwrite:
        known = [each._replace(is_weight_by_hand=False) for each in known]
    # Earlier estimates are set aside, so that weighing twice gives the same answer.
    neutral = (
        (source_id, weight if is_weight_by_hand else DEFAULT_WEIGHT, group if is_group_by_hand else None)
        for source_id, weight, group, is_weight_by_hand, is_group_by_hand, _ in known
    )
    found: list[Contest] = []
    facts: set[HeldFact] = set()
    texts = Texts()
    for row in transaction.run("select * from ledger_data.statements_to_weigh(%s::jsonb)", _as_json(neutral)):
        statements = [Saying(*each) for each in json.loads(row.statements)]
        found += contests.contests(statements, row.is_single)
        found += map(contests.rejection, row.rejected_sources)
        texts.add(statements)
        if keep_facts:
            facts.update(proposing.held_facts(row.accept_at, statements))
    return proposing.propose(known, found, facts, list(texts.copying(transaction)), partial(_supports, transaction))


def _supports(transaction: Transaction, sides: Sequence[tuple[list[str], list[float]]]) -> list[float]:
    rows = [{"witnesses": witnesses, "strengths": strengths} for witnesses, strengths in sides]
    return transaction.column(SUPPORTS, json.dumps(rows))


def _recorded(session: Session, sources: Sequence[SourceWeight]) -> list[SourceWeight]:
    rows = (
        (n, Source(source_id=each.source_id, weight=each.weight, group=each.group or each.source_id))
        for n, each in enumerate(sources)
        if each.is_change
    )
    outcomes = definitions.set_weights(WriteCall(session), rows, is_loaded=False, is_estimated=True)
    refusals = {each.line: each.reason for each in outcomes if each.status == "refused"}
    return [replace(each, refusal=refusals.get(n)) for n, each in enumerate(sources)]


def _as_json(weights: Iterable[tuple[str, float, str | None]]) -> str:
    return json.dumps({source_id: [weight, group or source_id] for source_id, weight, group in weights})
