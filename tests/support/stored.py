"""Comparing what the workers have stored with what the rules say."""

import json
from collections import Counter

VIEWS = ("facts", "lineage", "fact_versions", "conflicts", "entities", "documents")
ROWS = {"facts": "fact", "lineage": "lineage", "versions": "version", "conflicts": "conflict"}
# As just after an upgrade.
MARK_ALL = """
    select ledger_data.unstore_tenant(ledger.tenant());
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size, settings)
    values (current_setting('ledger.tenant'), 'remake', '{}', 0, '{"part": "facts"}')
"""
READ_VIEWS = " union all ".join(f"select '{view}', to_jsonb(v)::text from ledger.{view} v" for view in VIEWS)
WRITE_GRAPHS = """
    select ledger_data.write_graphs(
        record_nos, null, null, 'project', (settings -> 'shape')::bigint, settings ? 'lists_changes'
    )
    from ledger_data.jobs where queue = 'graph'
"""


def act_as(superuser, tenant, scopes):
    superuser.execute(
        "select set_config('ledger.tenant', %s, true), set_config('ledger.scopes', %s::text[]::text, true)",
        [tenant, scopes],
    )


def check_views(superuser, tenant, scopes):
    """The six views, as a service reads them, against the rules alone. Returns how many rows they have."""
    with superuser.transaction(force_rollback=True):
        act_as(superuser, tenant, scopes)
        # One message, so that both reads have one clock.
        cursor = superuser.execute(f"set local role ledger_service; {READ_VIEWS}; reset role; {MARK_ALL}; {READ_VIEWS}")
        stored, fresh = (Counter(each.fetchall()) for each in cursor.results() if len(each.description or ()) == 2)
    _compare(stored, fresh, f"the views for {scopes}")
    return stored.total()


def check_spans(superuser, tenant, scopes, moment):
    """Each stored row that is said to hold at this world time, against the rules then. Returns how many there are."""
    reading = superuser.execute(
        "select ledger_data.reading_for(%s, %s, %s)::text", [tenant, scopes, moment]
    ).fetchone()[0]
    given = {"r": reading, "tenant": tenant, "at": moment}
    [[stale]] = superuser.execute("select ledger_data.stale_claims(%(r)s::ledger_data.reading, true)", given)
    claims = superuser.execute(
        "select record_no from ledger_data.claims where tenant_id = %(tenant)s and scopes <@ %(scopes)s",
        given | {"scopes": scopes},
    )
    given["nos"] = sorted({number for (number,) in claims} - set(stale))

    def rows(query):
        return Counter(json.dumps(row) for (row,) in superuser.execute(query, given))

    count = 0
    for table, kind in ROWS.items():
        figures = [] if table == "versions" else [_faded("score"), _faded("belief")]
        figures += [_faded("rival_score", "rival_fading")] * (table == "conflicts")
        row = f"to_jsonb(t) - '{{scopes, fading, rival_fading}}'::text[] || jsonb_build_object({', '.join(figures)})"
        stored = rows(
            f"select {row} from ledger_data.stored_{table} t"
            " cross join ledger_data.in_view(%(r)s::ledger_data.reading, t.claim_no, t.scopes)"
            " where t.tenant_id = %(tenant)s and t.claim_no = any(%(nos)s::bigint[])"
        )
        fresh = rows(
            f"select {row} from ledger_data.{kind}_rows(%(r)s::ledger_data.reading,"
            " ledger_data.judged_sides(%(r)s::ledger_data.reading, %(nos)s::bigint[], false)) t"
        )
        _compare(stored, fresh, f"{table} for {scopes} at {moment}")
        count += stored.total()
    return count


def _compare(stored, fresh, what):
    assert stored == fresh, f"{what}\nonly stored: {list(stored - fresh)}\nonly by the rules: {list(fresh - stored)}"


def _faded(column, fading="fading"):
    of_fact = "select fading from ledger_data.stored_facts where fact_id = t.fact_id and scopes = t.scopes"
    claims = f"coalesce(nullif({fading}, '{{}}'), ({of_fact} and tenant_id = t.tenant_id))"
    now = f"ledger_data.faded({claims}, %(at)s, {column == 'belief'})"
    return f"'{column}', case when {fading} is null then {column} else {now} end"
