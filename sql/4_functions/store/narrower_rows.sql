-- The stored rows that the caller passes over, since they hold a wider view of the same claim or entity.
create or replace function ledger_data.narrower_rows() returns table (claim_no bigint, entity_id text, narrower text[])
language plpgsql stable parallel safe rows 100 security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    return query
    select w.claim_no, w.entity_id, w.narrower from ledger_data.wider_views w where w.tenant_id = v_tenant and w.scopes <@ v_scopes;
end
$$;
call ledger_data.expose('ledger_data.narrower_rows', '{ledger_analyst, ledger_service, ledger_worker}');
