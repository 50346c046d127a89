-- The visible claims whose spans overlap a passage.
create or replace function ledger_data.claims_in(r ledger_data.reading, p_chunk_no bigint)
returns table (claim_no bigint, subject_id text, object_id text)
language sql stable as $$
    select k.record_no, k.subject_id, k.object_id from ledger_data.visible_passage(r, p_chunk_no) c, lateral (
        select * from ledger_data.claims where tenant_id = r.tenant_id and document_id = c.document_id offset 0
    ) k
    where k.revision_no = c.revision_no and k.span_start < c.span_end and c.span_start < k.span_end and k.scopes <@ r.scopes
$$;
