-- The withdrawal in force on a document, on its source or on an extractor version, if there is one.
create or replace function ledger_data.origin_withdrawal(
    p_tenant text, p_document_id text, p_extractor_version text default null, p_known_at timestamptz default null
) returns table (record_no bigint)
language sql stable as $$
    select w.record_no
    from (values
        ('document', p_document_id),
        ('source', (select source_id from ledger_data.documents where tenant_id = p_tenant and document_id = p_document_id)),
        ('extractor', p_extractor_version)
    ) origin (kind, target), ledger_data.withdrawal(p_tenant, origin.kind, origin.target, p_known_at) w
    where exists (select from ledger_data.withdrawals where tenant_id = p_tenant)
    limit 1
$$;
