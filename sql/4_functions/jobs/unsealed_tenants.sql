create or replace function ledger_data.unsealed_tenants() returns setof text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    return query select distinct tenant_id from ledger_data.pending;
end
$$;
call ledger_data.expose('ledger_data.unsealed_tenants', '{ledger_worker}');
