create or replace function ledger_data.cached_reply(p_request_digest text) returns text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return (
        select reply from ledger_data.model_calls
        where tenant_id = v_tenant and request_digest = p_request_digest and reply is not null limit 1
    );
end
$$;
call ledger_data.expose('ledger_data.cached_reply', '{ledger_service, ledger_worker}');
