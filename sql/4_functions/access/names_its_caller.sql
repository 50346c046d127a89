-- Are this role's settings believed? The owner is the role under which a coordinator's functions reach its nodes.
create or replace function ledger_data.names_its_caller(p_role text) returns boolean
language sql stable as $$
    select pg_has_role(p_role, 'ledger_service', 'usage') or pg_has_role(p_role, 'ledger_worker', 'usage')
        or p_role = 'ledger_owner'
$$;
