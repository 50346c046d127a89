-- p_key is the value's key, or null where the predicate has one value at a time.
create or replace function ledger_data.fact_id(p_subject_id text, p_predicate text, p_key uuid) returns text
language sql stable as $$
    select 'fact_' || ledger_data.digest(p_subject_id, p_predicate, p_key::text)
$$;
