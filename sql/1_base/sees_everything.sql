-- Does the caller hold every scope that the tenant's records have?
create or replace function ledger_data.sees_everything() returns boolean
language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text;
    v_scopes text[];
begin
    if ledger_data.reads_every_scope() then
        return true;
    end if;
    v_tenant := ledger.tenant();
    v_scopes := ledger.scopes();
    return not exists (select from ledger_data.scope_sets where tenant_id = v_tenant and scopes <@ v_scopes is not true);
end
$$;
-- It runs in every statement, so it goes without the settings of `expose`.
revoke execute on function ledger_data.sees_everything from public;
grant execute on function ledger_data.sees_everything to ledger_analyst, ledger_service, ledger_worker;
