-- One row unless a document, its source or an extractor version is withdrawn. Join it to a table to filter that.
create or replace function ledger_data.origin_stands(
    p_tenant text, p_document_id text, p_extractor_version text default null, p_known_at timestamptz default null,
    p_claim_scopes text[] default null
) returns table (stands boolean)
language sql stable as $$
    select true
    -- The first test is made once for a query, and then spares each row its lookups in most tenants.
    where not exists (select from ledger_data.withdrawals where tenant_id = p_tenant)
        or not exists (
            select from ledger_data.origin_withdrawal(p_tenant, p_document_id, p_extractor_version, p_known_at, p_claim_scopes)
        )
$$;
