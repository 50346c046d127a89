create or replace function ledger_data.refresh_statistics(p_tenant text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    -- On Citus, naming the tenant takes the call to the node that has its rows.
    perform ledger_data.analyse_grown_tables() from (select count(*) from ledger_data.locks where tenant_id = p_tenant) there;
end
$$;
call ledger_data.expose('ledger_data.refresh_statistics', '{ledger_service, ledger_worker}');
