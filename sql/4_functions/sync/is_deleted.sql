-- Is the document's latest publication empty?
create or replace function ledger_data.is_deleted(p_tenant text, p_document_id text) returns table (is_deleted boolean)
language sql stable as $$
    select v.length = 0
    from (
        select revision_no from ledger_data.publications
        where tenant_id = p_tenant and document_id = p_document_id order by published_at desc, record_no desc limit 1
    ) p, lateral (select length from ledger_data.revisions where tenant_id = p_tenant and record_no = p.revision_no offset 0) v
$$;
