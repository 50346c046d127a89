create or replace function ledger_data.pass_on(p_route jsonb, p_record_nos bigint[]) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    perform ledger_data.deliver(ledger_data.writing_tenant(), ledger_data.as_route(p_route), p_record_nos);
end
$$;
call ledger_data.expose('ledger_data.pass_on', '{ledger_worker}');
