-- Does one of these claims cite a document that passes the filter?
create or replace function ledger_data.cites_a_passing_document(r ledger_data.reading, p_claim_ids text[], f ledger_data.search_filter)
returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from unnest(p_claim_ids) id,
            lateral (select document_id from ledger_data.claims where tenant_id = r.tenant_id and claim_id = id offset 0) k
            left join ledger_data.shown_revision(r, k.document_id, f) s on true
        where s.revision_no is not null or ledger_data.published_later(r, k.document_id, f) is not null
    );
end
$$;
