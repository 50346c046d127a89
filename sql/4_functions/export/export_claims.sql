-- With their states and quotes.
create or replace function ledger_data.export_claims(r ledger_data.reading)
returns table (
    claim_id text, state text, reason text, subject_id text, predicate text, object_id text, value jsonb,
    valid_from timestamptz, valid_from_precision text, valid_to timestamptz, valid_to_precision text, confidence float8,
    observed_at timestamptz, ttl_days float8, description text, qualifiers jsonb, scopes text[], source_id text,
    document_id text, revision text, span_start integer, span_end integer, quote text, extractor_version text,
    event_id text, recorded_at timestamptz, stance text, unit text
)
language sql stable as $$
    select c.claim_id, coalesce(d.state, 'candidate'), d.reason, c.subject_id, c.predicate, c.object_id, c.value,
        c.valid_from, c.valid_from_precision, c.valid_to, c.valid_to_precision, c.confidence, o.observed_at, c.ttl_days,
        c.description, c.qualifiers, c.scopes, c.source_id, c.document_id, c.revision, c.span_start, c.span_end,
        q.quote, c.extractor_version, c.event_id,
        c.recorded_at, ledger_data.stance_of(c.stance, c.grounding, c.valid_from), c.unit
    from ledger_data.standing_claims(r) c
    cross join ledger_data.first_observed(c.tenant_id, c.revision_no, c.observed_at, c.observed_is_stated, c.observed_is_given) o
    left join ledger_data.span_text(c.tenant_id, c.revision_no, c.span_start, c.span_end) q on true
    left join ledger_data.latest_decision(r.tenant_id, c.record_no, null) d on true
    order by c.record_no
$$;
