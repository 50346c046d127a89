create or replace function ledger_data.rebuild() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['project', 'graph', 'embed']) name;
    perform ledger_data.drop_views(v_tenant);
    perform ledger_data.refill(part) from unnest(array['facts', 'names', 'keywords']) part;
end
$$;
call ledger_data.expose('ledger_data.rebuild', '{ledger_worker}');
