create function ledger.changes(since timestamptz, until timestamptz default null)
returns setof ledger_data.fact_change
language plpgsql as $$
declare
    r_before ledger_data.reading := ledger_data.caller_reading(since, since, 0);
    r_after ledger_data.reading := ledger_data.caller_reading(until, until, 0);
begin
    return query select * from ledger_data.compare_facts(r_before, null, r_after, null);
end
$$;
comment on function ledger.changes is
    'How the facts believed at `until` (default: now) differ from those believed at `since`.';
