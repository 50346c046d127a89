create or replace function ledger_data.citations(p_claim_ids text[])
returns table (
    claim_id text, document_id text, revision text, span_start integer, span_end integer, page integer, quote text
)
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    return query
    select c.claim_id, c.document_id, c.revision, c.span_start, c.span_end, width_bucket(c.span_start, v.page_starts),
        ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end)
    from ledger_data.claims c,
        lateral (select * from ledger_data.revisions where tenant_id = v_tenant and record_no = c.revision_no offset 0) v
    where c.tenant_id = v_tenant and c.claim_id = any(p_claim_ids) and c.scopes <@ v_scopes;
end
$$;
