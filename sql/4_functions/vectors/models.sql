create or replace function ledger_data.models(p_tenant text) returns setof text
language plpgsql stable as $$
begin
    return query select model from ledger_data.embedders where tenant_id = p_tenant;
end
$$;
