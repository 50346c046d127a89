-- Those of a document's claims whose quote a revision holds. None unless that revision is the current one.
create or replace function ledger_data.claims_still_quoted(
    r ledger_data.reading, p_document_id text, p_revision text, p_claim_ids text[]
) returns table (claim_id text, quote text)
language sql stable as $$
    select c.claim_id, ledger_data.quote(c.tenant_id, c.revision_no, c.span_start, c.span_end)
    from ledger_data.known_publications(r, p_document_id) p, ledger_data.revisions v, ledger_data.claims c
    where p.place = 1 and v.tenant_id = r.tenant_id and v.record_no = p.revision_no and v.revision = p_revision
        and c.tenant_id = r.tenant_id and c.document_id = p_document_id and c.claim_id = any(p_claim_ids)
        and c.scopes <@ r.scopes
        -- Searching the text is slow where the quote is gone, and has been done for these.
        and case when (select state from ledger_data.latest_decision(r.tenant_id, c.record_no, null)) = 'outdated'
            then false else ledger_data.find_quote(v.record_no, row(c.*)::ledger_data.claims) is not null end
$$;
