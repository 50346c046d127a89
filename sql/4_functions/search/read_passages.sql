create or replace function ledger_data.read_passages(
    p_chunk_nos bigint[], p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8
) returns table (
    chunk_no bigint, document_id text, revision text, span_start integer, span_end integer, page integer, title text,
    source_id text, text text, context text, published_at timestamptz, uri text, metadata jsonb, weight float8,
    is_overtaken boolean
)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
begin
    return query
    select c.chunk_no, c.document_id, v.revision, c.span_start, c.span_end, width_bucket(c.span_start, v.page_starts),
        ledger_data.title_of(r.tenant_id, c.revision_no, r.known_at),
        (select d.source_id from ledger_data.documents d where d.tenant_id = r.tenant_id and d.document_id = c.document_id),
        ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end), c.context,
        (select max(p.published_at) from ledger_data.publications p where p.tenant_id = r.tenant_id and p.revision_no = c.revision_no),
        t.uri, t.metadata, (select w.weight from ledger_data.document_weight(r, c.document_id) w), false
    from unnest(p_chunk_nos) wanted, ledger_data.visible_passage(r, wanted) c, lateral (
        select * from ledger_data.revisions x where x.tenant_id = r.tenant_id and x.record_no = c.revision_no offset 0
    ) v left join ledger_data.revision_details(r.tenant_id, c.document_id, v.revision, r.known_at) t on true;
end
$$;
call ledger_data.expose('ledger_data.read_passages', '{ledger_analyst, ledger_service, ledger_worker}');
