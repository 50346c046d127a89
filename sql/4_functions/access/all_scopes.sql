create or replace function ledger_data.all_scopes(p_tenant text) returns text[]
language plpgsql stable as $$
begin
    return ledger_data.scope_set(
        array(select unnest(scopes) from ledger_data.scope_sets where tenant_id = p_tenant)
    );
end
$$;
