-- For the views and policies of a distributed ledger. There these are declared immutable, so that the planner takes
-- the caller for a constant and Citus can route by it. Such a plan must never be used again.
create or replace function ledger_data.planned_tenant() returns text
language plpgsql stable as $$
-- citus: immutable
begin
    perform ledger_data.forget_plans();
    if ledger_data.is_distributed() then
        -- The caller's own casts and dates go to the node with the view.
        perform ledger_data.tell_nodes('{timezone}');
    end if;
    return ledger.tenant();
end
$$;

-- {*} stands for all, which would take a query to list.
create or replace function ledger_data.planned_scopes() returns text[]
language plpgsql stable as $$
-- citus: immutable
begin
    perform ledger_data.forget_plans();
    if ledger_data.names_its_caller(ledger_data.acting_role()) and current_setting('ledger.scopes', true) = '*' then
        return '{*}';
    end if;
    return ledger.scopes();
end
$$;

create or replace function ledger_data.forget_plans() returns void
language plpgsql as $$
begin
    discard plans;
end
$$;
