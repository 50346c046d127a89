create or replace function ledger.impact(kind text, id text, valid_at timestamptz default null)
returns setof ledger_data.fact_change
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return query select (changed).* from ledger_data.retraction_changes(kind, id, valid_at, null) where claims is null;
end
$$;
comment on function ledger.impact is
    'What would fall or change if this claim, document, source or extractor (version) were retracted.';
call ledger_data.expose('ledger.impact', '{public}');
