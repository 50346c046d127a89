-- In the order of arrival, which decides between two texts of one time.
create or replace function ledger_data.folder_publications(r ledger_data.reading)
returns table (
    document_id text, source_id text, title text, uri text, metadata jsonb, published_at timestamptz,
    recorded_at timestamptz, policy_scope text[], page_starts integer[], text text, claim_ids text[],
    read_from text, renamed_from text, utc_offset integer
)
language sql stable as $$
    select d.document_id, d.source_id, t.title, t.uri, t.metadata, case when p.is_stated then p.published_at end,
        case when p.is_stated then p.recorded_at else p.published_at end, d.scopes, v.page_starts,
        convert_from(v.body, 'UTF8'), p.claim_ids, t.read_from, d.renamed_from, p.utc_offset
    from ledger_data.standing_documents(r) d
    cross join lateral (
        select * from ledger_data.publications where tenant_id = r.tenant_id and document_id = d.document_id offset 0
    ) p
    cross join lateral (
        select * from ledger_data.revisions where tenant_id = r.tenant_id and record_no = p.revision_no offset 0
    ) v
    left join ledger_data.revision_details(r.tenant_id, v.document_id, v.revision) t on true
    where d.kind = 'document'
    order by d.record_no, p.record_no
$$;
