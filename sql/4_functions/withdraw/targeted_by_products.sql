-- The numbers of the events and entity records that a withdrawal of the target covers.
create or replace function ledger_data.targeted_by_products(p_tenant text, p_kind text, p_target text) returns bigint[]
language plpgsql stable as $$
declare
    v_documents text[] := array(select document_id from ledger_data.targeted_documents(p_tenant, p_kind, p_target));
begin
    return array(
        select record_no from (
            select tenant_id, record_no from ledger_data.events where document_id = any(v_documents)
            union all
            select tenant_id, record_no from ledger_data.entities where document_id = any(v_documents)
            union all
            select tenant_id, record_no from ledger_data.events where p_kind = 'extractor' and extractor_version = p_target
            union all
            select tenant_id, record_no from ledger_data.entities where p_kind = 'extractor' and extractor_version = p_target
        ) covered
        where tenant_id = p_tenant
    );
end
$$;
