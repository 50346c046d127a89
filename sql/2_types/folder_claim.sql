-- A claim as a load folder holds it. Only one that a reviewer's verdict binds has a state and a reason.
do $$ begin
create type ledger_data.folder_claim as (
    claim_id text,
    subject_id text,
    predicate text,
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_from_precision text,
    valid_to timestamptz,
    valid_to_precision text,
    confidence float8,
    ttl_days float8,
    description text,
    qualifiers jsonb,
    policy_scope text[],
    source_document_id text,
    source_revision text,
    span_start integer,
    span_end integer,
    extractor_version text,
    observed_at timestamptz,
    extraction json,
    state text,
    reason text,
    stance text,
    unit text,
    approved_revisions text[],
    coined_rule json
);
exception when duplicate_object then null; end $$;
