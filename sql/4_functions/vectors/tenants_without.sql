create function ledger_data.tenants_without(p_model text) returns setof text
language plpgsql stable security definer as $$
begin
    return query
    select tenant_id from ledger_data.audiences except select tenant_id from ledger_data.embedders where model = p_model;
end
$$;
