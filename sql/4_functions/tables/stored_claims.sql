-- The claims of these documents in any state, each with the reason if it is itself retracted. JSON comes as text, so
-- that its numbers stay exact.
create or replace function ledger_data.stored_claims(r ledger_data.reading, p_document_ids text[])
returns table (
    claim_no bigint, claim_id text, document_id text, revision text, state text, retraction text, is_row boolean,
    source_id text, subject_id text, predicate text, object_id text, value text, unit text, stance text,
    valid_from timestamptz, valid_from_precision text, valid_to timestamptz, valid_to_precision text, qualifiers text,
    confidence float8, observed_at timestamptz, ttl_days float8, description text, extractor_version text
)
language sql stable as $$
    select c.record_no, c.claim_id, c.document_id, c.revision, d.state, w.reason,
        ledger_data.is_table_row(c.claim_id, c.extractor_version), c.source_id, c.subject_id, c.predicate, c.object_id,
        c.value::text, c.unit, c.stance, c.valid_from, c.valid_from_precision, c.valid_to, c.valid_to_precision,
        c.qualifiers::text, c.confidence, case when not o.is_default then c.observed_at end, c.ttl_days, c.description,
        c.extractor_version
    from ledger_data.claims c
    cross join ledger_data.is_observed_by_default(r.tenant_id, c.revision_no, c.observed_at, c.observed_is_given) o
    left join ledger_data.latest_decision(r.tenant_id, c.record_no, null) d on true
    left join ledger_data.withdrawal(r.tenant_id, 'claim', c.claim_id) w on true
    where c.tenant_id = r.tenant_id and c.document_id = any(p_document_ids) and c.scopes <@ r.scopes
$$;
