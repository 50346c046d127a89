-- Writes an erasure's audit record, and then deletes the records that it names. Needs the `project` lock.
create or replace function ledger_data.destroy(
    e ledger_data.entry, p_scopes text[], p_kind text, p_target text, p_reason text, p_record_nos bigint[],
    p_erased int8multirange
) returns void
language plpgsql as $$
declare
    v_table regclass;
    v_entity_ids text[] := ledger_data.entities_of(e.tenant_id, p_record_nos, p_are_going => true);
begin
    insert into ledger_data.withdrawals
    values (e.*, p_scopes, default, default, 'erase', p_kind, p_target, p_reason, p_erased);
    foreach v_table in array ledger_data.record_tables() loop
        execute format('delete from %s where tenant_id = $1 and record_no = any($2)', v_table)
        using e.tenant_id, p_record_nos;
    end loop;
    -- No record is left to mark these by.
    delete from ledger_data.stored_documents where tenant_id = e.tenant_id and document_no = any(p_record_nos);
    perform ledger_data.store_entities(e.tenant_id, v_entity_ids);
end
$$;
