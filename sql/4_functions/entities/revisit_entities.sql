-- Queues the describing and the resolving that these records call for. Needs the `embed` lock.
create or replace function ledger_data.revisit_entities(p_tenant text, p_record_nos bigint[]) returns void
language plpgsql as $$
declare
    v_withdrawn text[] := array(
        select distinct entity_id from ledger_data.entities
        where tenant_id = p_tenant and record_no = any(array(
            select unnest(ledger_data.targeted_by_products(p_tenant, kind, target))
            from ledger_data.withdrawals where tenant_id = p_tenant and record_no = any(p_record_nos)
        ))
    );
    v_described text[];
    v_identified text[];
begin
    v_described := array(
        select entity_id from ledger_data.entities
        where tenant_id = p_tenant and record_no = any(p_record_nos) and description is not null
        union
        select unnest(array[entity_id, other_id]) from ledger_data.merges
        where tenant_id = p_tenant and record_no = any(p_record_nos)
        union
        select entity_id from ledger_data.entities where tenant_id = p_tenant and document_id = any(array(
            select document_id from ledger_data.publications where tenant_id = p_tenant and record_no = any(p_record_nos)
        ))
    );
    perform ledger_data.mark_undescribed(p_tenant, v_withdrawn || v_described);
    -- A reinstatement brings names back, and a retraction may end a conflict between identifiers.
    perform ledger_data.enqueue_resolution(p_tenant, v_withdrawn);
    perform ledger_data.revisit_renamed(p_tenant, p_record_nos);
    if exists (select from ledger_data.vocabularies where tenant_id = p_tenant and record_no = any(p_record_nos)) then
        v_identified := array(
            select entity_id from ledger_data.entity_names where tenant_id = p_tenant and identifier_keys <> '{}'
        );
        perform ledger_data.enqueue_resolution(p_tenant, v_identified);
    end if;
end
$$;
