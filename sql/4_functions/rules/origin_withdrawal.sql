-- The withdrawal in force on a document, on its source or on an extractor version, if there is one.
-- Extracted names and events have their document's scopes. A claim may need more, so give its own.
create or replace function ledger_data.origin_withdrawal(
    p_tenant text, p_document_id text, p_extractor_version text default null, p_known_at timestamptz default null,
    p_claim_scopes text[] default null
) returns table (record_no bigint, kind text, target text, reason text)
language sql stable as $$
    select w.record_no, w.kind, w.target, w.reason
    from (select) one
    left join lateral (
        select source_id, scopes from ledger_data.documents where tenant_id = p_tenant and document_id = p_document_id offset 0
    ) d on true,
        lateral (values
            ('document', p_document_id, d.scopes), ('source', d.source_id, d.scopes),
            ('extractor', p_extractor_version, coalesce(p_claim_scopes, d.scopes))
        ) origin (kind, target, scopes),
        ledger_data.withdrawal(p_tenant, origin.kind, origin.target, origin.scopes, p_known_at) w
    where exists (select from ledger_data.withdrawals where tenant_id = p_tenant)
    limit 1
$$;
