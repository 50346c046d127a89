-- The tenant's one set of scopes, or null if it has several. With one, every reader who sees anything sees the same.
create or replace function ledger_data.only_scope_set(p_tenant text) returns text[]
language plpgsql stable as $$
declare
    v_scopes text[] := (select scopes from ledger_data.scope_sets where tenant_id = p_tenant limit 1);
begin
    if exists (select from ledger_data.scope_sets where tenant_id = p_tenant and scopes <> v_scopes) then
        return null;
    end if;
    return v_scopes;
end
$$;
