-- The models that the caller's tenant has vectors of, newest first.
create function ledger_data.embedding_models() returns table (model text, is_whole boolean)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select e.model, e.is_whole from ledger_data.embedders e where e.tenant_id = v_tenant order by e.backfill_no desc;
end
$$;
