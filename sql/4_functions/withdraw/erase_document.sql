-- Destroys a document and all that came from it. Returns the number of records destroyed.
create or replace function ledger_data.erase_document(p_document_id text, p_reason text, p_actor text) returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[];
    v_claim_nos bigint[];
    v_orphans text[];
    v_doomed bigint[];
    v_its_orphans text[];
    v_count integer := 0;
    v_parted text[] := '{}';
    v_ids text[];
    v_id text;
    e ledger_data.entry;
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['decide', 'project', 'graph', 'embed']) name;
    -- These row locks wait for writers that are citing the document, and hold off new ones.
    select scopes into v_scopes from ledger_data.documents
    where tenant_id = v_tenant and document_id = p_document_id and ledger_data.holds(scopes) for update;
    if not found then
        -- It may have been sent to a flow, and not be stored yet.
        if not exists (select from ledger_data.documents where tenant_id = v_tenant and document_id = p_document_id)
            and (select bool_and(ledger_data.holds(f.scopes))
                from ledger_data.messages m
                join ledger_data.jobs j using (tenant_id, queue, job_no) join ledger_data.flows f using (tenant_id, flow_id)
                where m.tenant_id = v_tenant and p_document_id = any(m.document_ids)) then
            perform ledger_data.forget_messages(v_tenant, p_document_id);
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
    v_ids := ledger_data.parts_of(v_tenant, ledger.scopes(), array[p_document_id]) || p_document_id;
    foreach v_id in array ledger_data.copies_of(v_tenant, ledger.scopes(), 'document', array[p_document_id]) loop
        continue when v_id = any(v_ids);
        v_count := v_count + ledger_data.erase_document(v_id, p_reason, p_actor);
    end loop;
    -- A table's parts speak of the same facts, so they are taken out of the views together.
    perform from ledger_data.documents where tenant_id = v_tenant and document_id = any(v_ids) order by document_id for update;
    perform from ledger_data.revisions where tenant_id = v_tenant and document_id = any(v_ids) for update;
    v_claim_nos := array(select record_no from ledger_data.claims where tenant_id = v_tenant and document_id = any(v_ids));
    v_orphans := ledger_data.orphans_of(v_tenant, v_ids);

    -- Unmerging and retracting first lets the usual path take it all out of the graphs.
    e := ledger_data.open_entry(v_tenant, p_actor);
    perform ledger_data.unmerge_orphans(e, v_orphans);
    perform ledger_data.record_withdrawal('retract', 'document', v_ids, p_reason, p_actor);

    v_doomed := ledger_data.records_from(v_tenant, p_document_id, v_claim_nos, v_orphans) || array(
        select unnest(ledger_data.records_from(v_tenant, id, '{}', '{}')) from unnest(v_ids) id where id <> p_document_id
    );
    perform ledger_data.clear_views(v_tenant, v_ids, v_claim_nos, v_doomed);

    -- The orphans go with the document itself, which is the last.
    foreach v_id in array v_ids loop
        v_its_orphans := case when v_id = p_document_id then v_orphans else '{}' end;
        select scopes into v_scopes from ledger_data.documents where tenant_id = v_tenant and document_id = v_id;
        v_claim_nos := array(select record_no from ledger_data.claims where tenant_id = v_tenant and document_id = v_id);
        perform ledger_data.forget(v_tenant, v_id, v_its_orphans);
        v_doomed := ledger_data.records_from(v_tenant, v_id, v_claim_nos, v_its_orphans) || array(
            select record_no from ledger_data.withdrawals
            where tenant_id = v_tenant and kind = 'document' and target = v_id and entry_no > e.entry_no
        ) || ledger_data.transitions_under(v_tenant, v_its_orphans);
        v_parted := v_parted || array(
            select unnest(array[entity_id, other_id]) from ledger_data.merges where tenant_id = v_tenant and record_no = any(v_doomed)
        );
        v_count := v_count + ledger_data.destroy_document(ledger_data.open_entry(v_tenant, p_actor), v_scopes, v_id, p_reason, v_doomed);
    end loop;
    perform ledger_data.store_clusters(v_tenant, v_parted);
    return v_count;
end
$$;
call ledger_data.expose('ledger_data.erase_document', '{ledger_reviewer}');
