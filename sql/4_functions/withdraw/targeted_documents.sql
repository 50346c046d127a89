create or replace function ledger_data.targeted_documents(p_tenant text, p_kind text, p_target text)
returns setof ledger_data.documents
language sql stable as $$
    select * from ledger_data.documents where tenant_id = p_tenant and p_kind = 'document' and document_id = p_target
    union all
    select * from ledger_data.documents where tenant_id = p_tenant and p_kind = 'source' and source_id = p_target
$$;
