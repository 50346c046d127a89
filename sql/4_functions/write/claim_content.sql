-- The digest that tells a retry from another claim, and names a claim that was given no id.
create or replace function ledger_data.claim_content(
    g ledger_data.incoming_claim, p_value_key uuid, p_document_id text, p_revision text, p_scopes text[]
) returns text
language sql stable as $$
    select ledger_data.digest(
        g.subject_id, g.predicate, p_value_key::text, p_document_id, p_revision, g.span_start::text, g.span_end::text,
        g.extractor_version, ledger_data.instant_key(g.valid_from), g.valid_from_precision,
        ledger_data.instant_key(g.valid_to), g.valid_to_precision, g.confidence::text,
        ledger_data.instant_key(g.observed_at), g.ttl_days::text, g.description, g.qualifiers::text,
        p_scopes::text || coalesce(ledger_data.stored_stance(g), ''), g.grounding
    )
$$;
