-- Destroys those of these documents that the caller may see, with their copies and all that came from them, or
-- borrowed their words. Each gets an audit record of its own. Returns the number of records destroyed.
create or replace function ledger_data.erase_documents(p_ids text[], p_reason text, p_actor text) returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[];
    v_claim_nos bigint[];
    v_borrowed bigint[];
    v_borrowed_claims bigint[];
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
    v_ids := array(
        select document_id from ledger_data.documents
        where tenant_id = v_tenant and document_id = any(p_ids) and ledger_data.holds(scopes) order by record_no
    );
    if v_ids = '{}' then
        return 0;
    end if;
    v_ids := array(
        select unnest(ledger_data.copies_of(v_tenant, ledger.scopes(), 'document', v_ids)) except select unnest(v_ids) order by 1
    ) || v_ids;
    -- These row locks wait for writers that are citing the documents, and hold off new ones.
    perform from ledger_data.documents where tenant_id = v_tenant and document_id = any(v_ids) order by document_id for update;
    perform from ledger_data.revisions where tenant_id = v_tenant and document_id = any(v_ids) for update;
    v_borrowed := ledger_data.borrowed_from(v_tenant, v_ids);
    v_borrowed_claims := array(select record_no from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_borrowed));
    v_claim_nos := v_borrowed_claims || array(
        select record_no from ledger_data.claims where tenant_id = v_tenant and document_id = any(v_ids)
    );
    v_orphans := ledger_data.orphans_of(v_tenant, ledger_data.mentions_in(v_tenant, v_ids) || v_borrowed);

    -- Unmerging and retracting first lets the usual path take it all out of the graphs.
    e := ledger_data.open_entry(v_tenant, p_actor);
    perform ledger_data.unmerge_orphans(e, v_orphans);
    perform ledger_data.record_withdrawal('retract', 'document', v_ids, p_reason, p_actor);
    perform ledger_data.withdraw_borrowed('retract', 'document', v_ids, p_actor) where v_borrowed_claims <> '{}';

    -- They may speak of the same facts, so they are taken out of the views together.
    v_doomed := v_borrowed || ledger_data.records_from(v_tenant, null, v_claim_nos, v_orphans) || array(
        select unnest(ledger_data.records_from(v_tenant, id, '{}', '{}')) from unnest(v_ids) id
    );
    perform ledger_data.clear_views(v_tenant, v_ids, v_claim_nos, v_doomed);
    perform ledger_data.forget_entities(v_tenant, v_borrowed, '{}') where v_borrowed <> '{}';
    perform ledger_data.forget(v_tenant, v_ids, v_orphans);

    foreach v_id in array v_ids loop
        v_its_orphans := case when v_id = v_ids[cardinality(v_ids)] then v_orphans else '{}' end;
        select scopes into v_scopes from ledger_data.documents where tenant_id = v_tenant and document_id = v_id;
        v_claim_nos := array(select record_no from ledger_data.claims where tenant_id = v_tenant and document_id = v_id);
        v_doomed := ledger_data.records_from(v_tenant, v_id, v_claim_nos, v_its_orphans) || array(
            select record_no from ledger_data.withdrawals
            where tenant_id = v_tenant and kind = 'document' and target = v_id and entry_no > e.entry_no
        ) || ledger_data.transitions_under(v_tenant, v_its_orphans);
        if v_id = v_ids[cardinality(v_ids)] and v_borrowed <> '{}' then
            v_doomed := v_doomed || v_borrowed || ledger_data.records_from(v_tenant, null, v_borrowed_claims, '{}');
        end if;
        v_parted := v_parted || array(
            select unnest(array[entity_id, other_id]) from ledger_data.merges where tenant_id = v_tenant and record_no = any(v_doomed)
        );
        v_count := v_count + ledger_data.destroy_document(ledger_data.open_entry(v_tenant, p_actor), v_scopes, v_id, p_reason, v_doomed);
    end loop;
    perform ledger_data.store_clusters(v_tenant, v_parted);
    return v_count;
end
$$;
call ledger_data.expose('ledger_data.erase_documents', '{ledger_reviewer}');
