-- Whether a claim's predicate has one value at a time. What the vocabulary declares overrides what an extractor coined.
create or replace function ledger_data.is_single(p_declared boolean, p_coined_cardinality text) returns boolean
language sql immutable as $$
    select coalesce(p_declared, p_coined_cardinality = 'one', false)
$$;
