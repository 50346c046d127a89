-- Does the first set of scopes take in the second? On either side, the empty set stands for the whole tenant.
create or replace function ledger_data.covers(p_outer text[], p_inner text[]) returns boolean
language sql immutable as $$
    select p_outer = '{}' or p_inner <> '{}' and p_inner <@ p_outer
$$;
