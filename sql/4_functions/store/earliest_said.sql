-- No run of a claim is observed before this time, whatever has been decided about it.
create or replace function ledger_data.earliest_said(p_tenant text, p_document_id text, p_observed_at timestamptz)
returns table (at timestamptz)
language sql stable as $$
    select least(p_observed_at, min(published_at)) from ledger_data.publications
    where tenant_id = p_tenant and document_id = p_document_id
$$;
