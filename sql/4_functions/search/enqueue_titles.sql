-- Tells the `index` worker of the details that an entry gave to documents which were there before it.
create or replace function ledger_data.enqueue_titles(e ledger_data.entry, p_document_ids text[]) returns void
language plpgsql as $$
declare
    v_record_nos bigint[];
begin
    v_record_nos := array(
        select t.record_no from ledger_data.documents d, lateral (
            select * from ledger_data.document_details
            where tenant_id = e.tenant_id and document_id = d.document_id and entry_no = e.entry_no offset 0
        ) t
        where d.tenant_id = e.tenant_id and d.document_id = any(p_document_ids) and d.entry_no <> e.entry_no
    );
    perform ledger_data.enqueue(e.tenant_id, 'index', v_record_nos, p_size => 500);
end
$$;
