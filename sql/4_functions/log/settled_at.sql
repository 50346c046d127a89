create or replace function ledger.settled_at() returns timestamptz
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return (select known_at from ledger_data.log where tenant_id = v_tenant order by position desc limit 1);
end
$$;
comment on function ledger.settled_at is
    'The ledger time of the tenant''s latest record. Any known_at up to it can be read anywhere, on a replica too.';
call ledger_data.expose('ledger.settled_at', '{ledger_analyst, ledger_service, ledger_worker}');
