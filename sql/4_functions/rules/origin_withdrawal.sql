-- The withdrawal in force on a document, on its source or on an extractor version, if there is one.
create function ledger_data.origin_withdrawal(
    p_tenant text, p_document_id text, p_extractor_version text default null, p_known_at timestamptz default null
) returns setof ledger_data.withdrawals
language sql stable as $$
    select * from ledger_data.withdrawal(p_tenant, 'document', p_document_id, p_known_at)
    union all
    select w.* from ledger_data.documents d, ledger_data.withdrawal(p_tenant, 'source', d.source_id, p_known_at) w
    where d.tenant_id = p_tenant and d.document_id = p_document_id
    union all
    select * from ledger_data.withdrawal(p_tenant, 'extractor', p_extractor_version, p_known_at)
    limit 1
$$;
