create or replace function ledger_data.as_route(p_route jsonb) returns ledger_data.route
language sql stable as $$
    select jsonb_populate_record(null::ledger_data.route, p_route)
$$;
