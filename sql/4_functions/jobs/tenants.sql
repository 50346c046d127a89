create function ledger_data.tenants() returns setof text
language plpgsql stable security definer as $$
begin
    return query
    select tenant_id from ledger_data.locks union select tenant_id from ledger_data.pending order by 1;
end
$$;
