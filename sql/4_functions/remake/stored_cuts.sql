-- The first of these revisions, up to a few megabytes, each with its chunks as [number, start, end].
create or replace function ledger_data.stored_cuts(p_revision_nos bigint[])
returns table (revision_no bigint, text text, speaker text, chunking json, chunks json)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select next.record_no, convert_from(next.body, 'UTF8'), ledger_data.speaker_of(v_tenant, next.document_id, next.revision),
        cut.chunking, cut.chunks
    from (
        select v.record_no, v.document_id, v.revision, v.body, sum(v.length) over (order by v.record_no) - v.length as before
        from ledger_data.revisions v where v.tenant_id = v_tenant and v.record_no = any(p_revision_nos)
    ) next, lateral (
        select min(c.chunking::text)::json as chunking,
            json_agg(json_build_array(c.chunk_no, c.span_start, c.span_end) order by c.span_start) as chunks
        from ledger_data.chunks c where c.tenant_id = v_tenant and c.revision_no = next.record_no
    ) cut
    where next.before < 4000000;
end
$$;
call ledger_data.expose('ledger_data.stored_cuts', '{ledger_worker}');
