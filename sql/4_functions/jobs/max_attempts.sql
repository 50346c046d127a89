create or replace function ledger_data.max_attempts() returns integer
language sql immutable as $$
    select 8
$$;
