"""How a file differs from what its table said until then."""

import sqlite3

from ledger.loading.results import RowChange, TableChanges

EXAMPLES = 10  # of each kind

# What came and what went are paired off within each source, subject and predicate. A pair is a change.
DIFFERENCES = """
    create table came as
    select c.source_id, c.subject_id, c.predicate, c.shown, c.line,
        row_number() over (partition by c.source_id, c.subject_id, c.predicate order by c.no) as place
    from matches m cross join cells c using (no)
    where m.is_first and not exists (select 1 from stored where claim_id = m.claim_id and is_held);

    create table went as
    select source_id, subject_id, predicate, shown,
        row_number() over (partition by source_id, subject_id, predicate order by min(no)) as place
    from stored s
    where is_held and not exists (
        select 1 from stored same cross join matches m using (claim_id) where same.key = s.key and same.is_held
    )
    group by key;

    create index came_by_fact on came (subject_id, predicate, source_id, place);
    create index went_by_fact on went (subject_id, predicate, source_id, place);

    create view differences as
    select case when w.shown is null then 'added' else 'changed' end as change, source_id, subject_id, predicate,
        w.shown as before, c.shown as after
    from came c left join went w using (subject_id, predicate, source_id, place)
    union all
    select 'dropped', source_id, subject_id, predicate, w.shown, null
    from went w left join came c using (subject_id, predicate, source_id, place) where c.shown is null;
"""
# A refused row may be an earlier one, badly edited, unless what could be read of it is about another fact.
ENDANGERED = """
    select count(*) from went w
    where exists (
        select 1 from refusals r where r.subject_id = w.subject_id
            and (r.predicate = w.predicate) is not false and (r.source_id = w.source_id) is not false
    ) or exists (select 1 from refusals where subject_id is null)
"""


def compare(scratch: sqlite3.Connection, document_id: str) -> TableChanges:
    scratch.executescript(DIFFERENCES)
    counts = dict(scratch.execute("select change, count(*) from differences group by 1"))
    [(statements,)] = scratch.execute("select count(*) from matches where is_first")
    added, changed, dropped = (counts.get(change, 0) for change in ("added", "changed", "dropped"))
    examples = [
        RowChange(*row)
        for change in ("added", "changed", "dropped")
        if change in counts
        for row in scratch.execute("select * from differences where change = ? limit ?", (change, EXAMPLES))
    ]
    return TableChanges(document_id, added, changed, dropped, statements - added - changed, examples)


def endangered(scratch: sqlite3.Connection) -> int:
    """How many earlier rows would end, though a refused row may stand for them. Call it after `compare`."""
    scratch.execute("create index refusals_by_subject on refusals (subject_id, predicate)")
    return int(scratch.execute(ENDANGERED).fetchone()[0])
