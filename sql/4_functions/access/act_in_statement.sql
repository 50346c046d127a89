-- For a statement that names its own caller.
create or replace function ledger_data.act_in_statement(
    p_tenant text, p_scopes text, p_lock_timeout text, p_code text default '0001'
) returns boolean
language sql as $$
    -- citus: dropped (it would name the caller too late for the statement to be routed)
    select ledger_data.act_as(p_tenant, p_scopes, p_lock_timeout, p_code)
$$;
