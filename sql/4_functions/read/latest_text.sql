-- The revision of a document's latest publication.
create or replace function ledger_data.latest_text(p_tenant text, p_document_id text)
returns table (revision_no bigint, revision text, length integer, published_at timestamptz, is_stated boolean, utc_offset integer)
language sql stable as $$
    select p.revision_no, v.revision, v.length, p.published_at, p.is_stated, p.utc_offset
    from (
        select n.revision_no, n.published_at, n.is_stated, n.utc_offset from ledger_data.publications n
        where n.tenant_id = p_tenant and n.document_id = p_document_id
        order by n.published_at desc, n.record_no desc limit 1
    ) p, lateral (
        select r.revision, r.length from ledger_data.revisions r where r.tenant_id = p_tenant and r.record_no = p.revision_no offset 0
    ) v
$$;
