create function ledger_data.writing_tenant() returns text
language plpgsql stable as $$
declare
    v_tenant text := ledger.tenant();
begin
    if v_tenant is null or coalesce(current_setting('ledger.scopes', true), '') in ('', '{}') then
        raise insufficient_privilege using message = 'A write needs the ledger.tenant and ledger.scopes settings.';
    end if;
    return v_tenant;
end
$$;
