create function ledger_data.citations(p_claim_ids text[])
returns table (
    claim_id text, document_id text, revision text, span_start integer, span_end integer, page integer, quote text
)
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
begin
    return query
    select c.claim_id, c.source_document_id, c.source_revision, c.span_start, c.span_end, c.page, c.quote
    from ledger.claims c where c.claim_id = any(p_claim_ids);
end
$$;
