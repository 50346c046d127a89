-- Moves documents that all have the scopes p_old. A record's scopes are hashed and never change, so this erases the
-- records and appends copies of them. Needs the locks that `move` takes.
create or replace function ledger_data.move_documents(
    p_tenant text, p_ids text[], p_old text[], p_new text[], p_source_id text, p_reason text, p_actor text
) returns void
language plpgsql as $$
declare
    v_retractions jsonb := ledger_data.retractions_to_carry(p_tenant, p_ids, p_old, p_new, p_source_id);
    v_merge_scopes jsonb := ledger_data.merges_to_carry(p_tenant, p_ids, p_old, p_new);
    v_merge_nos bigint[] := array(select jsonb_object_keys(v_merge_scopes)::bigint);
    v_copies jsonb[] := ledger_data.moved_copies(p_tenant, p_ids, p_old, p_new, p_source_id, v_merge_scopes);
    v_numbers jsonb;
    v_merged_ids text[];
    v_claim_nos bigint[];
    e ledger_data.entry;
begin
    v_merged_ids := ledger_data.erase_originals(p_tenant, p_ids, p_old, v_merge_nos, p_actor);

    -- These rows lift the erasures. Those who lose the document are not told why.
    e := ledger_data.open_entry(p_tenant, p_actor);
    insert into ledger_data.withdrawals
    select e.*, told.scopes, nextval('ledger_data.numbers'), gen_random_uuid(), 'move', 'document', id, told.reason
    from unnest(p_ids) id, (select p_old, 'moved' where not p_new <@ p_old union all select p_new, p_reason) told (scopes, reason);

    v_numbers := ledger_data.store_copies(p_tenant, v_copies);
    e := ledger_data.open_entry(p_tenant, p_actor);
    insert into ledger_data.withdrawals
    select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), 'retract', kind, target, reason
    from jsonb_to_recordset(v_retractions) w (kind text, target text, scopes text[], reason text);
    perform ledger_data.note_scope_set(e, p_new);
    perform ledger_data.note_scope_set(e, array(select jsonb_array_elements_text(scopes)))
    from (select distinct copy -> 'scopes' from unnest(v_copies) copy where copy ->> 'table' = 'claims') sets (scopes);
    if v_merge_nos <> '{}' then
        perform ledger_data.note_merges(e, array(select (v_numbers -> n::text)::bigint from unnest(v_merge_nos) n));
    end if;
    perform ledger_data.store_clusters(p_tenant, v_merged_ids);

    -- The copied decisions stand, unless the new source or the new audience's types rule otherwise.
    v_claim_nos := array(select record_no from ledger_data.claims where tenant_id = p_tenant and document_id = any(p_ids));
    perform ledger_data.apply_rulings(e, 'move', v_claim_nos);
    perform ledger_data.enqueue_moved(p_tenant, p_ids, p_new, v_numbers);
end
$$;
