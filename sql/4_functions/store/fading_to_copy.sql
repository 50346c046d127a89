-- A fact's fading claims, for its rows in the other tables. Many claims on each of many rows would take their square
-- to store, so those rows get an empty list, and the view asks `faded_crowds`. An index of stored_facts has this number too.
create or replace function ledger_data.fading_to_copy(p_fading ledger_data.fading_claim[]) returns ledger_data.fading_claim[]
language sql immutable as $$
    select case when cardinality(p_fading) > 32 then '{}' else p_fading end
$$;
