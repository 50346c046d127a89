create or replace function ledger.changes(since timestamptz, until timestamptz default null, valid_at timestamptz default null)
returns setof ledger_data.fact_change
language plpgsql set search_path = pg_catalog, pg_temp as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r_before ledger_data.reading := ledger_data.replaying(ledger_data.caller_reading(coalesce(valid_at, since), since, 0), null);
    r_after ledger_data.reading := ledger_data.replaying(ledger_data.caller_reading(coalesce(valid_at, until), until, 0), null);
    v_claim_nos bigint[] := ledger_data.claims_about(r_after, null, null);
begin
    return query select * from ledger_data.compare_facts(r_before, v_claim_nos, r_after, v_claim_nos);
end
$$;
comment on function ledger.changes is
    'How the facts believed at `until` (default: now) differ from those believed at `since`. With valid_at, both are about that one world time.';
call ledger_data.expose('ledger.changes', '{public}');
