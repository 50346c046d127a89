create function ledger.tenant() returns text
language plpgsql stable security definer as $$
declare
    v_role text := ledger_data.acting_role();
begin
    if pg_has_role(v_role, 'ledger_service', 'usage') or pg_has_role(v_role, 'ledger_worker', 'usage') then
        return nullif(current_setting('ledger.tenant', true), '');
    end if;
    -- Anyone can change a setting, so an analyst's is ignored.
    return (select tenant_id from ledger_data.analysts where role = v_role);
end
$$;
comment on function ledger.tenant is
    'The tenant being read: the one bound to an analyst''s role, or a service''s ledger.tenant setting.';
