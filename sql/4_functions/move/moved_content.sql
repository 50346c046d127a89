-- The digest that a stored claim would have had with these scopes, or in another document, so that appending it again is a retry.
-- Only its present digest tells whether the writer gave `observed_at`.
create or replace function ledger_data.moved_content(p_claim jsonb, p_scopes text[], p_document_id text default null) returns text
language plpgsql stable as $$
declare
    c ledger_data.claims := jsonb_populate_record(null::ledger_data.claims, p_claim);
    g ledger_data.incoming_claim := jsonb_populate_record(null::ledger_data.incoming_claim, p_claim);
begin
    if ledger_data.claim_content(g, c.value_key, c.document_id, c.revision, c.scopes)::uuid <> c.content then
        g.observed_at := null;
    end if;
    return ledger_data.claim_content(g, c.value_key, coalesce(p_document_id, c.document_id), c.revision, p_scopes);
end
$$;
