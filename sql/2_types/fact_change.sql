-- A row of ledger.changes and ledger.impact.
do $$ begin
create type ledger_data.fact_change as (
    fact_id text,
    subject_id text,
    predicate text,
    change text,  -- added, removed, replaced, or evidence: the same value on other claims or support, or its contest began or ended
    old_object_id text,
    old_value jsonb,
    old_score float8,
    old_claim_ids text[],
    new_object_id text,
    new_value jsonb,
    new_score float8,
    new_claim_ids text[],
    old_unit text,
    new_unit text
);
exception when duplicate_object then null; end $$;
