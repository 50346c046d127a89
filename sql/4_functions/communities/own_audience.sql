-- The number of the caller's audience or, with none, of the one that sees the same records.
-- Null while the tenant has none at all.
create or replace function ledger_data.own_audience() returns bigint
language plpgsql stable as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger_data.scope_set(ledger.scopes());
    v_in_use text[];
    v_audience_no bigint := (
        select min(audience_no) from ledger_data.audiences where tenant_id = v_tenant and scopes = v_scopes
    );
begin
    if v_audience_no is null then
        v_in_use := ledger_data.scope_set(array(
            select unnest(scopes) from ledger_data.scope_sets where tenant_id = v_tenant and scopes <@ v_scopes
        ));
        select min(audience_no) into v_audience_no from ledger_data.audiences where tenant_id = v_tenant and scopes = v_in_use;
    end if;
    if v_audience_no is null and exists (select from ledger_data.audiences where tenant_id = v_tenant) then
        raise sqlstate 'LG002' using message = format(
            'Tenant %s has no audience for the scopes %s. '
            'Run `ledger work` if they are new, or declare one with `ledger add-audience`.',
            v_tenant, array_to_string(v_scopes, ', ')
        );
    end if;
    return v_audience_no;
end
$$;
