-- The numbers of these documents' claims, events and names.
create or replace function ledger_data.mentions_in(p_tenant text, p_document_ids text[]) returns bigint[]
language plpgsql stable as $$
begin
    return array(
        select record_no from ledger_data.claims where tenant_id = p_tenant and document_id = any(p_document_ids)
        union all
        select record_no from ledger_data.events where tenant_id = p_tenant and document_id = any(p_document_ids)
        union all
        select record_no from ledger_data.entities where tenant_id = p_tenant and document_id = any(p_document_ids)
    );
end
$$;
