create or replace function ledger_data.is_distributed() returns boolean
language sql immutable as $$
    -- citus: true
    select false
$$;
