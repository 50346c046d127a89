-- The publications of a document that a reading may see. Place 1 is the current one.
create or replace function ledger_data.known_publications(r ledger_data.reading, p_document_id text)
returns table (revision_no bigint, published_at timestamptz, place bigint)
language sql stable as $$
    select p.revision_no, p.published_at, row_number() over (order by p.published_at desc, p.record_no desc)
    from ledger_data.publications p
    cross join ledger_data.known_by(r.tenant_id, p.entry_no, r.known_at)
    where p.tenant_id = r.tenant_id and p.document_id = p_document_id and p.scopes <@ r.scopes
$$;
