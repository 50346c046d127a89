-- Undoes those of these merges that stand, and has the workers make again any that still has grounds.
-- Needs the `decide` lock.
create or replace function ledger_data.reconsider_merges(e ledger_data.entry, p_merge_nos bigint[], p_reason text) returns void
language plpgsql as $$
declare
    v_merge_nos bigint[] := ledger_data.standing_merges(e.tenant_id, p_merge_nos);
    v_ids text[] := array(
        select unnest(array[entity_id, other_id]) from ledger_data.merges
        where tenant_id = e.tenant_id and record_no = any(v_merge_nos)
    );
begin
    v_ids := ledger_data.same_entities(ledger_data.whole_reading(e.tenant_id), v_ids);
    perform ledger_data.undo_merges(e, v_merge_nos, p_reason, 'resolve');
    perform ledger_data.enqueue_resolution(e.tenant_id, v_ids);
end
$$;
