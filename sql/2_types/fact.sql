-- A row of ledger.facts.
do $$ begin
create type ledger_data.fact as (
    tenant_id text,
    fact_id text,
    subject_id text,
    predicate text,
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_to timestamptz,
    score float8,
    support float8,
    claim_ids text[],
    qualifiers jsonb,
    last_seen timestamptz,
    expires_at timestamptz,
    belief float8,
    is_contested boolean,
    unit text,
    value_text text,
    value_number numeric,
    subject_name text,
    object_name text
);
exception when duplicate_object then null; end $$;
