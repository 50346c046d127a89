-- For a statement that names its own caller. That is too late for Citus to route it, so `ledger distribute` drops this.
create function ledger_data.act_in_statement(p_tenant text, p_scopes text, p_lock_timeout text) returns boolean
language sql as $$
    select ledger_data.act_as(p_tenant, p_scopes, p_lock_timeout)
$$;
