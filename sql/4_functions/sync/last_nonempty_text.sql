-- A document's latest publication that has any text, of those recorded before a time, and the file that it was read
-- from. Release 0.1.0 recorded only a `uri`, which anyone may give, so `is_ingested` says which this is.
create or replace function ledger_data.last_nonempty_text(p_tenant text, p_document_id text, p_before timestamptz)
returns table (
    revision text, published_at timestamptz, is_stated boolean, recorded_at timestamptz, file text, is_ingested boolean,
    is_message boolean
)
language sql stable as $$
    select shown.revision, shown.published_at, shown.is_stated, shown.recorded_at, coalesce(t.read_from, t.uri),
        t.read_from is not null, coalesce(t.metadata ? 'speaker', false)
    from (
        select v.revision, p.published_at, p.is_stated, p.recorded_at, p.claim_ids is not null as is_table
        from ledger_data.publications p, lateral (
            select revision from ledger_data.revisions where tenant_id = p_tenant and record_no = p.revision_no offset 0
        ) v
        where p.tenant_id = p_tenant and p.document_id = p_document_id and p.recorded_at < p_before
            and v.revision <> ledger_data.empty_revision()
        order by p.published_at desc, p.record_no desc limit 1
    ) shown, ledger_data.revision_details(p_tenant, p_document_id, shown.revision) t
    where not shown.is_table
$$;
