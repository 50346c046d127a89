-- `ledger distribute` makes this true.
create function ledger_data.is_distributed() returns boolean
language sql immutable as $$
    select false
$$;
