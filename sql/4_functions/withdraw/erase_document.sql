-- Destroys a document and all that came from it. Returns the number of records destroyed.
create or replace function ledger_data.erase_document(p_document_id text, p_reason text, p_actor text) returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[];
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['decide', 'project', 'graph', 'embed']) name;
    perform from ledger_data.documents
    where tenant_id = v_tenant and document_id = p_document_id and ledger_data.holds(scopes) for update;
    if not found then
        -- It may have been sent to a flow, and not be stored yet.
        if not exists (select from ledger_data.documents where tenant_id = v_tenant and document_id = p_document_id)
            and (select bool_and(ledger_data.holds(f.scopes))
                from ledger_data.messages m
                join ledger_data.jobs j using (tenant_id, queue, job_no) join ledger_data.flows f using (tenant_id, flow_id)
                where m.tenant_id = v_tenant and p_document_id = any(m.document_ids)) then
            perform ledger_data.forget_messages(v_tenant, array[p_document_id]);
            -- If it was stored meanwhile, that is erased too.
            perform from ledger_data.documents where tenant_id = v_tenant and document_id = p_document_id;
            return case when found then ledger_data.erase_document(p_document_id, p_reason, p_actor) else 0 end;
        end if;
        -- Only its id may be left, from an export or an erasure by 0.1.0.
        v_scopes := ledger_data.leftover_scopes(v_tenant, p_document_id);
        if v_scopes is not null and ledger_data.holds(v_scopes) then
            return ledger_data.destroy_document(ledger_data.open_entry(v_tenant, p_actor), v_scopes, p_document_id, p_reason, '{}');
        end if;
        raise sqlstate 'LG002' using message = format(
            'There is no document %s in tenant %s within your scopes.', quote_literal(p_document_id), v_tenant
        );
    end if;
    return ledger_data.erase_documents(array[p_document_id], p_reason, p_actor);
end
$$;
call ledger_data.expose('ledger_data.erase_document', '{ledger_reviewer}');
