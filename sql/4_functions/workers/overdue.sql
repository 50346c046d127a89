-- For each tenant, how long the facts that are most overdue have waited for the decay and expire workers.
create or replace function ledger_data.overdue() returns table (tenant_id text, seconds float8)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    return query
    select * from (
        select t.tenant_id, date_part('epoch', statement_timestamp() - least(
            (select min(f.expire_at) from ledger_data.stored_spans f where f.tenant_id = t.tenant_id),
            (select min(f.decay_at) from ledger_data.stored_spans f where f.tenant_id = t.tenant_id)
        )) as seconds
        from ledger_data.locks t where t.name = 'project'
    ) waited
    where waited.seconds > 0;
end
$$;
call ledger_data.expose('ledger_data.overdue', '{ledger_worker}');
