-- The next of these revisions that lack chunks, up to a few megabytes and one of each document.
-- With p_replace, chunks cut with other settings or older rules do not count.
create or replace function ledger_data.revisions_to_chunk(
    p_revision_nos bigint[], p_chunking jsonb, p_replace boolean
) returns table (revision_no bigint, text text, earlier text[], speaker text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select next.record_no, convert_from(next.body, 'UTF8'), ledger_data.earlier_chunks(v_tenant, next.document_id, p_chunking),
        ledger_data.speaker_of(v_tenant, next.document_id, next.revision)
    from (
        select first.*, sum(first.length) over (order by first.record_no) - first.length as before from (
            select distinct on (v.document_id) v.record_no, v.document_id, v.revision, v.length, v.body
            from ledger_data.revisions v
            where v.tenant_id = v_tenant and v.record_no = any(p_revision_nos) and coalesce((
                select p_replace and (c.chunking <> p_chunking or c.is_miscut is true) from ledger_data.chunks c
                where c.tenant_id = v_tenant and c.revision_no = v.record_no limit 1
            ), true)
            order by v.document_id, v.record_no
        ) first
    ) next
    where next.before < 4000000;
end
$$;
call ledger_data.expose('ledger_data.revisions_to_chunk', '{ledger_worker}');
