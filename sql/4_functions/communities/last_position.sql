create or replace function ledger_data.last_position(p_tenant text) returns bigint
language sql stable as $$
    select coalesce(max(position), 0) from ledger_data.log where tenant_id = p_tenant
$$;
