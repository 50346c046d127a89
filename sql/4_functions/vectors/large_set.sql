-- A set of this many vectors gets an index. An exact scan of fewer takes a few milliseconds.
create or replace function ledger_data.large_set() returns integer
language sql immutable as $$
    select 8000
$$;
