-- The visible claims whose spans overlap a chunk, and start no more than a few pages before it.
create or replace function ledger_data.claims_in(r ledger_data.reading, p_chunk_no bigint)
returns table (claim_no bigint, subject_id text, predicate text, object_id text)
language sql stable as $$
    select k.record_no, k.subject_id, k.predicate, k.object_id from ledger_data.chunks c, lateral (
        select * from ledger_data.claims
        where tenant_id = r.tenant_id and document_id = c.document_id and span_start between c.span_start - 5000 and c.span_end - 1
        offset 0
    ) k
    where c.tenant_id = r.tenant_id and c.chunk_no = p_chunk_no and k.revision_no = c.revision_no and c.span_start < k.span_end
        and k.scopes <@ r.scopes
    offset 0
$$;
