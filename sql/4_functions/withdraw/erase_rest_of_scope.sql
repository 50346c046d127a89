-- Destroys what the caller may see of a scope whose documents are gone: its claims and names that cite other documents
-- or none, and its merges. Returns the number of records destroyed. Needs the locks that `erase_all` takes.
create or replace function ledger_data.erase_rest_of_scope(p_tenant text, p_scope text, p_reason text, p_actor text)
returns integer
language plpgsql as $$
declare
    v_held text[] := ledger.scopes();
    v_claim_nos bigint[];
    v_claim_ids text[];
    v_cited text[];
    v_entity_nos bigint[];
    v_merge_nos bigint[];
    v_named text[];
    v_orphans text[];
    v_doomed bigint[];
    v_parted text[];
    v_scopes text[];
    v_secret uuid := gen_random_uuid();
    e ledger_data.entry;
begin
    select coalesce(array_agg(record_no), '{}'), array_agg(claim_id), array_agg(distinct document_id)
    into v_claim_nos, v_claim_ids, v_cited
    from ledger_data.claims where tenant_id = p_tenant and p_scope = any(scopes) and scopes <@ v_held;
    v_entity_nos := array(
        select record_no from ledger_data.entities where tenant_id = p_tenant and p_scope = any(scopes) and scopes <@ v_held
    );
    v_merge_nos := array(
        select record_no from ledger_data.merges where tenant_id = p_tenant and p_scope = any(scopes) and scopes <@ v_held
    );
    v_doomed := v_claim_nos || v_entity_nos || v_merge_nos;
    if v_doomed = '{}' then
        return 0;
    end if;
    -- The audit record is for those who could see all that it counts.
    v_scopes := ledger_data.scope_set(array(
        select unnest(scopes) from ledger_data.claims where tenant_id = p_tenant and record_no = any(v_claim_nos)
        union select unnest(scopes) from ledger_data.entities where tenant_id = p_tenant and record_no = any(v_entity_nos)
        union select unnest(scopes) from ledger_data.merges where tenant_id = p_tenant and record_no = any(v_merge_nos)
    ));
    v_named := ledger_data.ids_named_by(p_tenant, v_doomed);
    v_orphans := ledger_data.orphans_of(p_tenant, v_doomed);

    e := ledger_data.open_entry(p_tenant, p_actor);
    v_merge_nos := v_merge_nos || ledger_data.groundless_merges(p_tenant, v_entity_nos, p_is_preview => true);
    perform ledger_data.undo_merges(e, ledger_data.standing_merges(p_tenant, v_merge_nos), 'erased', 'erase');
    v_merge_nos := v_merge_nos || array(
        select record_no from ledger_data.merges where tenant_id = p_tenant and record_no > e.entry_no and entry_no = e.entry_no
    );
    perform ledger_data.unmerge_orphans(e, v_orphans);
    if v_claim_nos <> '{}' then
        perform ledger_data.record_withdrawal('retract', 'claim', v_claim_ids, p_reason, p_actor);
    end if;
    v_doomed := v_entity_nos || v_merge_nos || ledger_data.records_from(p_tenant, null, v_claim_nos, v_orphans);
    v_parted := array(
        select unnest(array[entity_id, other_id]) from ledger_data.merges where tenant_id = p_tenant and record_no = any(v_doomed)
    );
    perform ledger_data.clear_views(p_tenant, '{}', v_claim_nos, v_doomed);

    perform ledger_data.forget_entities(p_tenant, v_entity_nos, v_orphans);
    perform ledger_data.forget(p_tenant, '{}', v_orphans);
    perform ledger_data.unindex(p_tenant, v_claim_nos);
    delete from ledger_data.model_calls where tenant_id = p_tenant and (entity_ids && v_named or document_ids && v_cited);
    delete from ledger_data.summaries
    where tenant_id = p_tenant and (entity_ids && v_named or document_ids && v_cited) and audience_no = any(array(
        select audience_no from ledger_data.audiences where tenant_id = p_tenant and p_scope = any(scopes)
    ));
    update ledger_data.id_salts set secret = v_secret where tenant_id = p_tenant;

    v_doomed := array(
        select distinct unnest(
            v_doomed || ledger_data.records_from(p_tenant, null, v_claim_nos, v_orphans) || ledger_data.transitions_under(p_tenant, v_orphans)
        )
    );
    perform ledger_data.destroy(
        ledger_data.open_entry(p_tenant, p_actor), v_scopes, 'scope', p_scope, p_reason, v_doomed, ledger_data.number_set(v_doomed)
    );
    perform ledger_data.store_clusters(p_tenant, v_parted);
    perform ledger_data.redraw_entities(p_tenant, p_scope, v_named);
    return cardinality(v_doomed);
end
$$;
