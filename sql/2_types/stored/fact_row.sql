-- What a row of ledger.facts is made from, whether it is stored or fresh.
-- These types stand apart from their tables, or Citus would take each table to depend on itself through its view.
do $$ begin
create type ledger_data.fact_row as (
    tenant_id text,
    scopes text[],
    claim_no bigint,
    fact_id text,
    subject_id text,
    predicate text,
    object_id text,
    fading ledger_data.fading_claim[],  -- where this is set, score and belief are worked out from it
    score float8,
    belief float8,
    is_contested boolean,
    value jsonb,
    subject_name text,
    object_name text,
    support float8,
    valid_from timestamptz,
    valid_to timestamptz,
    last_seen timestamptz,
    expires_at timestamptz,
    unit text,
    claim_ids text[],
    qualifiers jsonb
);
exception when duplicate_object then null; end $$;
