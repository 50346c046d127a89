-- A source's documents within a reading's scopes, withdrawn or not.
-- Sources are shared by the tenant, so an export of only some scopes leaves out those that have none.
create or replace function ledger_data.documents_from(r ledger_data.reading, p_source_id text)
returns table (document_id text)
language sql stable as $$
    select d.document_id from ledger_data.documents d
    where d.tenant_id = r.tenant_id and d.source_id = p_source_id and d.scopes <@ r.scopes
$$;
