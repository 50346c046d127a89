create or replace function ledger_data.cites_a_shown_document(r ledger_data.reading, p_claim_ids text[], f ledger_data.search_filter)
returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from unnest(p_claim_ids) id,
            lateral (select document_id from ledger_data.claims where tenant_id = r.tenant_id and claim_id = id offset 0) k,
            ledger_data.shown_revision(r, k.document_id, f)
    );
end
$$;
