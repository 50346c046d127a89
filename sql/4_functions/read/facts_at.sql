create or replace function ledger.facts_at(
    valid_at timestamptz default null, known_at timestamptz default null, min_weight float8 default 0,
    of_subject text default null, of_predicate text default null
) returns setof ledger_data.fact
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
-- It keeps to its caller's reading by itself. The policies would only repeat that, for a quarter of its time.
declare
    r ledger_data.reading := ledger_data.replaying(ledger_data.caller_reading(valid_at, known_at, min_weight), of_subject);
begin
    return query select * from ledger_data.facts_about(r, of_subject, of_predicate);
end
$$;
comment on function ledger.facts_at is
    'The facts at world time valid_at, as the ledger knew them at known_at. A null time means now.';
call ledger_data.expose('ledger.facts_at', '{ledger_analyst, ledger_service, ledger_worker}');
