-- What a row of ledger.conflicts is made from, whether it is stored or fresh.
do $$ begin
create type ledger_data.conflict_row as (
    tenant_id text,
    scopes text[],
    claim_no bigint,
    fact_id text,
    subject_id text,
    predicate text,
    object_id text,
    rival_object_id text,
    rival_status text,
    fading ledger_data.fading_claim[],
    score float8,
    belief float8,
    rival_fading ledger_data.fading_claim[],
    rival_score float8,
    value jsonb,
    rival_value jsonb,
    subject_name text,
    object_name text,
    rival_object_name text,
    unit text,
    rival_unit text,
    source_ids text[],
    rival_source_ids text[],
    claim_ids text[],
    rival_claim_ids text[],
    denial_claim_ids text[]
);
exception when duplicate_object then null; end $$;
