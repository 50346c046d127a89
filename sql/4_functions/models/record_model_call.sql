-- Keeps nothing if a document or an entity of the request was erased during the call.
-- Returns whether its documents are all still there.
create or replace function ledger_data.record_model_call(
    p_request_digest text, p_purpose text, p_model text, p_document_ids text[], p_entity_ids text[], p_reply text,
    p_prompt_tokens integer, p_completion_tokens integer, p_slot text default null
) returns boolean
language plpgsql security definer set lock_timeout = 0 set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    -- An erasure holds this lock. Waiting for it is better than paying for the call again.
    perform ledger_data.take_lock(v_tenant, 'embed');
    if exists (
        select from unnest(p_document_ids) id
        where not exists (select from ledger_data.documents where tenant_id = v_tenant and document_id = id offset 0)
    ) then
        return false;
    end if;
    update ledger_data.model_calls set reply = null where tenant_id = v_tenant and slot = p_slot and reply is not null;
    if not exists (
        select from unnest(p_entity_ids) id
        where not exists (select from ledger_data.entities where tenant_id = v_tenant and entity_id = id offset 0)
    ) then
        insert into ledger_data.model_calls values (
            v_tenant, default, p_request_digest, p_purpose, p_model, p_document_ids, p_entity_ids, p_reply,
            p_prompt_tokens, p_completion_tokens, p_slot
        );
    end if;
    return true;
end
$$;
call ledger_data.expose('ledger_data.record_model_call', '{ledger_service, ledger_worker}');
