-- Marks what an entry's publications and details change: their documents and, where a revision turns out to have been
-- published earlier than was known, the lineage of its claims.
create or replace function ledger_data.note_documents(e ledger_data.entry) returns void
language plpgsql as $$
declare
    v_record_nos bigint[] := array(
        select d.record_no from (
            select document_id from ledger_data.publications
            where tenant_id = e.tenant_id and record_no > e.entry_no and entry_no = e.entry_no
            union
            select document_id from ledger_data.document_details
            where tenant_id = e.tenant_id and record_no > e.entry_no and entry_no = e.entry_no
        ) changed, lateral (
            select record_no from ledger_data.documents where tenant_id = e.tenant_id and document_id = changed.document_id offset 0
        ) d
    ) || array(
        select c.record_no from ledger_data.publications p, lateral (
            select record_no from ledger_data.claims
            where tenant_id = e.tenant_id and document_id = p.document_id and revision_no = p.revision_no offset 0
        ) c
        where p.tenant_id = e.tenant_id and p.record_no > e.entry_no and p.entry_no = e.entry_no and p.published_at < (
            select min(published_at) from ledger_data.publications
            where tenant_id = e.tenant_id and revision_no = p.revision_no and entry_no <> e.entry_no
        )
    );
begin
    perform ledger_data.enqueue(e.tenant_id, 'project', v_record_nos);
end
$$;
