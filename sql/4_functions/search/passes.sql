-- Does a publication weigh enough, and pass a search's filter?
create or replace function ledger_data.passes(
    r ledger_data.reading, p_document_id text, p_revision_no bigint, p_published_at timestamptz, f ledger_data.search_filter
) returns boolean
language plpgsql stable as $$
begin
    return (p_published_at >= f.since and p_published_at < coalesce(f.until, 'infinity')) is not false
        and (f.documents is null or f.documents && array[p_document_id, ledger_data.table_of(p_document_id)])
        and exists (
            select from ledger_data.documents d, ledger_data.source_weight(r.tenant_id, d.source_id, r.known_at) w
            where d.tenant_id = r.tenant_id and d.document_id = p_document_id and w.weight >= r.min_weight
                and (f.sources is null or d.source_id = any(f.sources))
        )
        and (f.metadata is null or exists (
            select from ledger_data.revisions v, ledger_data.revision_details(r.tenant_id, p_document_id, v.revision, r.known_at) t
            where v.tenant_id = r.tenant_id and v.record_no = p_revision_no and t.metadata @> f.metadata
        ));
end
$$;
