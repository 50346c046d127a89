-- About how many fresh rows a view has. A view pads them to this number with nulls, from generate_series, whose length
-- the planner works out beforehand. So it knows when a large join must not read them again for each of its rows.
create or replace function ledger_data.backlog_size(p_with_new boolean) returns integer
language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return (
        -- One weight or vocabulary may stand for any number of claims.
        select least(coalesce(sum(case when m.queue in ('validate', 'remake') and not m.is_new then 1000 else m.size end), 0), 5000)
        from (
            select queue, size, is_new from ledger_data.marks_of(v_tenant, p_with_new)
            union all
            select null, 1, null from ledger_data.overdue_at(v_tenant, statement_timestamp())
            limit 5000
        ) m
    );
end
$$;
call ledger_data.expose('ledger_data.backlog_size', '{ledger_analyst, ledger_service, ledger_worker}');
