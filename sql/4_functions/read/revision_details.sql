-- The details that were given with a revision, or else the document's latest.
create or replace function ledger_data.revision_details(
    p_tenant text, p_document_id text, p_revision text, p_known_at timestamptz default null
) returns table (title text, uri text, metadata jsonb, read_from text)
language sql stable as $$
    select t.title, t.uri, t.metadata, t.read_from from ledger_data.document_details t
    cross join ledger_data.known_by(p_tenant, t.entry_no, p_known_at)
    where t.tenant_id = p_tenant and t.document_id = p_document_id
    order by t.revision = p_revision desc, t.record_no desc
    limit 1
$$;
