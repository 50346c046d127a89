create or replace function ledger_data.tenants() returns setof text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    -- A tenant that has a log has the row of its `seal` lock.
    return query select tenant_id from ledger_data.locks union select tenant_id from ledger_data.pending order by 1;
end
$$;
call ledger_data.expose('ledger_data.tenants', '{ledger_service, ledger_worker}');
