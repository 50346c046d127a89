-- A row of ledger.fact_versions.
do $$ begin
create type ledger_data.fact_version as (
    tenant_id text,
    version_id text,
    fact_id text,
    subject_id text,
    predicate text,
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_to timestamptz,
    ended_at timestamptz,
    policy_scope text[],
    status text,
    confidence float8,
    ttl_days float8,
    start_at timestamptz,
    last_seen timestamptz,
    known_at timestamptz,
    claim_ids text[],
    unit text,
    is_denial boolean,
    value_text text,
    value_number numeric,
    subject_name text,
    object_name text
);
exception when duplicate_object then null; end $$;
