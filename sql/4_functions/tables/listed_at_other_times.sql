-- The claims that a document's publications list, other than those of this date.
create or replace function ledger_data.listed_at_other_times(r ledger_data.reading, p_document_id text, p_published_at timestamptz)
returns table (claim_id text)
language sql stable as $$
    select distinct unnest(p.claim_ids) from ledger_data.publications p
    where p.tenant_id = r.tenant_id and p.document_id = p_document_id and p.scopes <@ r.scopes and p.published_at <> p_published_at
$$;
