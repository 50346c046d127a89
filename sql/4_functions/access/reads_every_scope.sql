-- Is the caller an operator, who holds all scopes now and to come? For views, which also call planned_tenant on Citus,
-- so that no plan keeps the answer.
create or replace function ledger_data.reads_every_scope() returns boolean
language plpgsql stable as $$
-- citus: immutable
begin
    return ledger_data.names_its_caller(ledger_data.acting_role())
        and current_setting('ledger.scopes', true) is not distinct from '*';
end
$$;
