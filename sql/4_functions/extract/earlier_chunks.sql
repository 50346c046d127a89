-- The chunks, cut with the same settings, of the latest other revision of a document that has any.
create or replace function ledger_data.earlier_chunks(p_tenant text, p_document_id text, p_chunking jsonb) returns text[]
language plpgsql stable as $$
begin
    return array(
        select ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end)
        from (
            select * from ledger_data.revisions v
            where tenant_id = p_tenant and document_id = p_document_id and p_chunking = (
                select chunking from ledger_data.chunks where tenant_id = p_tenant and revision_no = v.record_no limit 1
            )
            order by entry_no desc, record_no desc limit 1
        ) v, lateral (select * from ledger_data.chunks where tenant_id = p_tenant and revision_no = v.record_no offset 0) c
        order by c.span_start
    );
end
$$;
