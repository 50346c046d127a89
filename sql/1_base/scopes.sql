create or replace function ledger.scopes() returns text[]
language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_role text := ledger_data.acting_role();
    v_setting text := nullif(current_setting('ledger.scopes', true), '');
begin
    if not ledger_data.names_its_caller(v_role) then
        return (select scopes from ledger_data.analysts where role = v_role);
    elsif v_setting = '*' then
        return ledger_data.all_scopes(ledger.tenant());
    end if;
    return v_setting::text[];
end
$$;
comment on function ledger.scopes is
    'The scopes held: those bound to an analyst''s role, or a service''s ledger.scopes setting (* for all).';
-- It runs in every statement, so it goes without the settings of `expose`.
revoke execute on function ledger.scopes from public;
grant execute on function ledger.scopes to ledger_analyst, ledger_service, ledger_worker;
