create function ledger_data.unsealed_tenants() returns setof text
language plpgsql stable security definer as $$
begin
    return query select distinct tenant_id from ledger_data.pending;
end
$$;
