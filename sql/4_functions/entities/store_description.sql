-- Keeps nothing if a source, or the entity, was erased during the model call.
create or replace function ledger_data.store_description(
    p_entity_id text, p_scopes text[], p_description text, p_source_nos bigint[], p_cited_nos bigint[]
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[] := ledger_data.scope_set(p_scopes);
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    delete from ledger_data.entity_descriptions where tenant_id = v_tenant and entity_id = p_entity_id and scopes = v_scopes;
    insert into ledger_data.entity_descriptions
    select v_tenant, p_entity_id, v_scopes, p_description, p_source_nos, p_cited_nos
    where ledger_data.is_on_record(v_tenant, p_entity_id) and cardinality(p_source_nos) = (
        select count(*) from ledger_data.entities where tenant_id = v_tenant and record_no = any(p_source_nos)
    );
end
$$;
call ledger_data.expose('ledger_data.store_description', '{ledger_worker}');
