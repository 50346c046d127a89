-- A row of ledger.review_queue.
do $$ begin
create type ledger_data.review_row as (
    tenant_id text,
    claim_id text,
    subject_id text,
    predicate text,
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_to timestamptz,
    confidence float8,
    weight float8,
    source_id text,
    source_document_id text,
    quote text,
    extractor_version text,
    recorded_at timestamptz,
    waits_for text,
    reason text,
    stance text,
    unit text,
    fact_id text,
    belief float8,
    status text,
    new_sentence text
);
exception when duplicate_object then null; end $$;
