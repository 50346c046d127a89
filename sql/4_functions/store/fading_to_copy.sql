-- A fact's fading claims, for its rows in the other tables. Many claims on each of many rows would take their square
-- to store, so those rows get an empty list, and `faded` looks the claims up.
create or replace function ledger_data.fading_to_copy(p_fading ledger_data.fading_claim[]) returns ledger_data.fading_claim[]
language sql immutable as $$
    select case when cardinality(p_fading) > 8 then '{}' else p_fading end
$$;
