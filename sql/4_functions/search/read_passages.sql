create or replace function ledger_data.read_passages(p_chunk_nos bigint[], p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8)
returns table (
    chunk_no bigint, document_id text, revision text, span_start integer, span_end integer, page integer, title text,
    source_id text, text text, context text, published_at timestamptz, uri text, metadata jsonb, weight float8
)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
begin
    return query
    select c.chunk_no, c.document_id, v.revision, c.span_start, c.span_end, width_bucket(c.span_start, v.page_starts), t.title,
        d.source_id, ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end), c.context, s.published_at, t.uri, t.metadata,
        w.weight
    from ledger_data.chunks c
    cross join ledger_data.shown_revision(r, c.document_id, null) s
    cross join lateral (select * from ledger_data.revisions x where x.tenant_id = r.tenant_id and x.record_no = c.revision_no offset 0) v
    cross join lateral (
        select x.source_id from ledger_data.documents x where x.tenant_id = r.tenant_id and x.document_id = c.document_id offset 0
    ) d
    cross join ledger_data.source_weight(r.tenant_id, d.source_id, r.known_at) w
    left join ledger_data.revision_details(r.tenant_id, c.document_id, v.revision, r.known_at) t on true
    where c.tenant_id = r.tenant_id and c.chunk_no = any(p_chunk_nos) and c.scopes <@ r.scopes and s.revision_no + 0 = c.revision_no + 0;
end
$$;
call ledger_data.expose('ledger_data.read_passages', '{ledger_analyst, ledger_service, ledger_worker}');
