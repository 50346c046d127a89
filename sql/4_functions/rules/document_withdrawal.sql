-- The withdrawal in force on a document or on its source, if there is one.
create function ledger_data.document_withdrawal(p_tenant text, p_document_id text, p_known_at timestamptz default null)
returns setof ledger_data.withdrawals
language sql stable as $$
    select * from ledger_data.withdrawal(p_tenant, 'document', p_document_id, p_known_at)
    union all
    select w.* from ledger_data.documents d, ledger_data.withdrawal(p_tenant, 'source', d.source_id, p_known_at) w
    where d.tenant_id = p_tenant and d.document_id = p_document_id
    limit 1
$$;
