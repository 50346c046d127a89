-- The rows of the documents among these records.
create or replace function ledger_data.document_rows(p_tenant text, p_record_nos bigint[]) returns setof ledger_data.document_row
language plpgsql stable as $$
begin
    return query
    select d.tenant_id, d.scopes, d.record_no, d.document_id, d.source_id, d.kind,
        exists (select from ledger_data.origin_withdrawal(p_tenant, d.document_id)), p.published_at, d.recorded_at, t.title,
        t.uri, p.revision, t.metadata
    from ledger_data.documents d
    left join lateral (
        select latest.published_at,
            (select revision from ledger_data.revisions where tenant_id = p_tenant and record_no = latest.revision_no) as revision
        from (
            select published_at, revision_no from ledger_data.publications
            where tenant_id = p_tenant and document_id = d.document_id order by published_at desc, record_no desc limit 1
        ) latest
        offset 0
    ) p on true
    left join ledger_data.revision_details(p_tenant, d.document_id, p.revision) t on true
    where d.tenant_id = p_tenant and d.record_no = any(p_record_nos);
end
$$;
