create or replace function ledger.tenant() returns text
language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_role text := ledger_data.acting_role();
begin
    if ledger_data.is_distributed() then
        perform ledger_data.tell_nodes('{ledger.tenant, ledger.scopes, lock_timeout}');
    end if;
    if ledger_data.names_its_caller(v_role) then
        return nullif(current_setting('ledger.tenant', true), '');
    end if;
    -- Anyone can change a setting, so an analyst's is ignored.
    return (select tenant_id from ledger_data.analysts where role = v_role);
end
$$;
comment on function ledger.tenant is
    'The tenant being read: the one bound to an analyst''s role, or a service''s ledger.tenant setting.';
-- It runs in every statement, so it goes without the settings of `expose`.
revoke execute on function ledger.tenant from public;
grant execute on function ledger.tenant to ledger_analyst, ledger_service, ledger_worker;
