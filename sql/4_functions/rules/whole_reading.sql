-- The point of view of a worker, which sees every scope.
create or replace function ledger_data.whole_reading(p_tenant text) returns ledger_data.reading
language sql stable as $$
    select ledger_data.reading_for(p_tenant, ledger_data.all_scopes(p_tenant))
$$;
