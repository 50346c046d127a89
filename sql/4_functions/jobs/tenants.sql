create function ledger_data.tenants() returns setof text
language plpgsql stable security definer as $$
begin
    return query
    -- Skips from one tenant to the next in the log's index, without reading their rows.
    with recursive logged (id) as (
        select min(tenant_id) from ledger_data.log
        union all
        select (select min(tenant_id) from ledger_data.log where tenant_id > id) from logged where id is not null
    )
    select id from logged where id is not null
    union select tenant_id from ledger_data.pending
    union select tenant_id from ledger_data.locks
    order by 1;
end
$$;
