-- The documents within a reading's scopes that are not withdrawn now, themselves or with their source.
create or replace function ledger_data.standing_documents(r ledger_data.reading) returns setof ledger_data.documents
language sql stable as $$
    select d.* from ledger_data.documents d
    cross join ledger_data.origin_stands(r.tenant_id, d.document_id)
    where d.tenant_id = r.tenant_id and d.scopes <@ r.scopes
$$;
