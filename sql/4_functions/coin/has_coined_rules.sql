create or replace function ledger_data.has_coined_rules(p_tenant text) returns boolean
language plpgsql stable as $$
begin
    return exists (select from ledger_data.claims where tenant_id = p_tenant and coined_by is not null);
end
$$;
