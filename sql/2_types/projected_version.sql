-- A standing FactVersion, on its way to an audience's graph.
do $$ begin
create type ledger_data.projected_version as (
    version_no bigint,  -- the number of its first standing claim
    fact_no bigint,
    confidence float8,
    is_latest boolean,
    version_id text,
    status text,
    scopes text[],
    claim_nos bigint[],
    claim_ids text[],
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_to timestamptz,
    ttl_days float8,
    unit text,
    is_denial boolean
);
exception when duplicate_object then null; end $$;
