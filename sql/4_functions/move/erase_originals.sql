-- Erases documents that are being moved, and these merges with them. Unlike erase_document, it leaves other merges of
-- their entities, and the model's replies. Returns the ids whose merges went.
create or replace function ledger_data.erase_originals(
    p_tenant text, p_ids text[], p_scopes text[], p_merge_nos bigint[], p_actor text
) returns text[]
language plpgsql as $$
declare
    e ledger_data.entry := ledger_data.open_entry(p_tenant, p_actor);
    v_claim_nos bigint[] := array(select record_no from ledger_data.claims where tenant_id = p_tenant and document_id = any(p_ids));
    v_doomed bigint[];
    v_merge_nos bigint[];
    v_merged_ids text[];
    v_id text;
begin
    perform ledger_data.undo_merges(e, ledger_data.standing_merges(p_tenant, p_merge_nos), 'moved', 'erase');
    perform ledger_data.record_withdrawal('retract', 'document', p_ids, 'moved', p_actor);
    v_merge_nos := p_merge_nos || array(
        select record_no from ledger_data.merges where tenant_id = p_tenant and record_no > e.entry_no and entry_no = e.entry_no
    );
    v_doomed := v_merge_nos || ledger_data.records_to_move(p_tenant, p_ids);
    v_merged_ids := array(
        select unnest(array[entity_id, other_id]) from ledger_data.merges where tenant_id = p_tenant and record_no = any(v_doomed)
    );
    perform ledger_data.clear_views(p_tenant, p_ids, v_claim_nos, v_doomed);

    -- These go with the first document. The identities are what release 0.1.0 recorded of the merges' effect.
    v_doomed := v_merge_nos || ledger_data.left_out_retractions(p_tenant, p_ids) || array(
        select i.record_no from ledger_data.merges m
        join ledger_data.identities i on (i.tenant_id, i.entity_id, i.entry_no) = (m.tenant_id, m.entity_id, m.entry_no)
        where m.tenant_id = p_tenant and m.record_no = any(p_merge_nos)
    );
    perform ledger_data.forget(
        p_tenant, p_ids, ledger_data.orphans_of(p_tenant, ledger_data.mentions_in(p_tenant, p_ids)), p_keep_replies => true
    );
    foreach v_id in array p_ids loop
        v_doomed := v_doomed || ledger_data.records_to_move(p_tenant, array[v_id]);
        perform ledger_data.destroy(
            ledger_data.open_entry(p_tenant, p_actor), p_scopes, 'document', v_id, 'moved', v_doomed, ledger_data.number_set(v_doomed)
        );
        v_doomed := '{}';
    end loop;
    return v_merged_ids;
end
$$;
