-- The first few chunks that a claim's span overlaps.
create or replace function ledger_data.chunks_under(p_tenant text, p_claim_no bigint) returns table (chunk_no bigint, document_id text)
language sql stable as $$
    select c.chunk_no, k.document_id from ledger_data.claims k, lateral (
        select x.chunk_no from ledger_data.chunks x
        where x.tenant_id = p_tenant and x.revision_no = k.revision_no and x.span_end > k.span_start
            and x.span_start between k.span_start - 100000 and k.span_end - 1  -- No chunk is longer.
        order by x.span_start limit 8
    ) c
    where k.tenant_id = p_tenant and k.record_no = p_claim_no
$$;
