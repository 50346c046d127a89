-- A document's claims in any state, each with its quote and, if it is itself retracted, the reason.
create or replace function ledger_data.stored_claims(r ledger_data.reading, p_document_id text)
returns table (
    claim_id text, retraction text, subject_id text, predicate text, object_id text, value jsonb, valid_from timestamptz,
    valid_to timestamptz, qualifiers jsonb, is_row boolean, quote text, stance text, unit text
)
language sql stable as $$
    select c.claim_id, w.reason, c.subject_id, c.predicate, c.object_id, c.value, c.valid_from, c.valid_to, c.qualifiers,
        ledger_data.is_table_row(c.claim_id, c.extractor_version),
        ledger_data.quote(c.tenant_id, c.revision_no, c.span_start, c.span_end), c.stance, c.unit
    from ledger_data.claims c left join ledger_data.withdrawal(r.tenant_id, 'claim', c.claim_id) w on true
    where c.tenant_id = r.tenant_id and c.document_id = p_document_id and c.scopes <@ r.scopes
$$;
