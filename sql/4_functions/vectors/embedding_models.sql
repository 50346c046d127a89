-- The models that the caller's tenant has vectors of, newest first.
create or replace function ledger_data.embedding_models() returns table (model text, is_whole boolean)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select e.model, e.is_whole from ledger_data.embedders e where e.tenant_id = v_tenant order by e.backfill_no desc;
end
$$;
call ledger_data.expose('ledger_data.embedding_models', '{ledger_analyst, ledger_service, ledger_worker}');
