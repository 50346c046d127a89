-- What a row of ledger.fact_versions is made from, whether it is stored or fresh.
do $$ begin
create type ledger_data.version_row as (
    tenant_id text,
    scopes text[],
    claim_no bigint,
    version_id text,
    fact_id text,
    subject_id text,
    predicate text,
    object_id text,
    status text,
    is_denial boolean,
    confidence float8,
    valid_from timestamptz,
    valid_to timestamptz,
    ended_at timestamptz,
    start_at timestamptz,
    last_seen timestamptz,
    known_at timestamptz,
    ttl_days float8,
    value jsonb,
    subject_name text,
    object_name text,
    unit text,
    policy_scope text[],
    claim_ids text[],
    standing_nos bigint[],  -- the numbers of claim_ids, if those are accepted or outdated
    finished_at timestamptz  -- see `finished_at`; null if it is undated
);
exception when duplicate_object then null; end $$;
