create function ledger_data.store_chunks(p_revision_nos bigint[], p_starts integer[], p_ends integer[], p_chunking jsonb)
returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    delete from ledger_data.chunks where tenant_id = v_tenant and revision_no = any(p_revision_nos);
    insert into ledger_data.chunks (tenant_id, scopes, document_id, revision_no, span_start, span_end, digest, chunking)
    select v_tenant, v.scopes, v.document_id, v.record_no, c.span_start, c.span_end,
        ledger_data.digest(ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end)), p_chunking
    from unnest(p_revision_nos, p_starts, p_ends) c (revision_no, span_start, span_end),
        lateral (select * from ledger_data.revisions where tenant_id = v_tenant and record_no = c.revision_no offset 0) v;
end
$$;
