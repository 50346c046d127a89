create or replace function ledger_data.writing_tenant() returns text
language plpgsql stable as $$
declare
    v_tenant text := ledger.tenant();
begin
    if v_tenant is null or coalesce(current_setting('ledger.scopes', true), '') in ('', '{}') then
        raise insufficient_privilege using message = 'A write needs the ledger.tenant and ledger.scopes settings.';
    elsif ledger_data.is_on_node() then
        raise insufficient_privilege using message = 'This is a worker node. Write through the coordinator.';
    end if;
    return v_tenant;
end
$$;
