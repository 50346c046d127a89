-- No row if the reading may not be shown the chunk.
create function ledger_data.match_passage(
    r ledger_data.reading, p_chunk_no bigint, p_rarities jsonb, p_mean_length float8, p_model text, p_query vector
) returns setof ledger_data.passage_match
language sql stable as $$
    select c.chunk_no, c.document_id, c.span_start,
        coalesce((
            select jsonb_object_agg(t.key, ledger_data.bm25(t.value::float8, (i.terms -> t.key)::float8, i.length, p_mean_length))
            from (
                select length, terms || '{}' as terms from ledger_data.search_items  -- unpacked once, not for each term
                where tenant_id = r.tenant_id and item_no = c.chunk_no offset 0
            ) i, jsonb_each(p_rarities) t
            where i.terms ? t.key
        ), '{}'),
        (
            select coalesce(nullif(ledger_data.similarity(v.embedding, p_query), 'NaN'), 0) from ledger_data.passage_vectors v
            where v.tenant_id = r.tenant_id and v.chunk_no = c.chunk_no and v.model = p_model
        )
    from ledger_data.visible_passage(r, p_chunk_no) c
    offset 0
$$;
