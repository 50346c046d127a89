-- No row if the reading may not be shown the chunk.
create or replace function ledger_data.match_passage(
    r ledger_data.reading, p_chunk_no bigint, s ledger_data.term_statistics, p_model text, p_query halfvec
) returns setof ledger_data.passage_match
language sql stable as $$
    select c.chunk_no, c.document_id, c.span_start,
        coalesce((select jsonb_object_agg(term, score) from ledger_data.term_scores(r.tenant_id, s, c.chunk_no)), '{}'),
        (
            select coalesce(nullif(ledger_data.similarity(v.embedding, p_query), 'NaN'), 0) from ledger_data.passage_vectors v
            where v.tenant_id = r.tenant_id and v.chunk_no = c.chunk_no and v.model = p_model
        )
    from ledger_data.visible_passage(r, p_chunk_no) c
    offset 0
$$;
