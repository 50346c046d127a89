-- About how many fresh rows a view has. A view pads them to this number with nulls, from generate_series, whose length
-- the planner works out beforehand. So it knows when a large join must not read them again for each of its rows.
create or replace function ledger_data.backlog_size(p_with_new boolean) returns integer
language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_marked bigint[];
begin
    if not exists (select from ledger_data.backlog_of(v_tenant, statement_timestamp(), p_with_new)) then
        return 0;
    end if;
    v_marked := ledger_data.marked_records(v_tenant, p_with_new);
    return (select count(distinct n) from unnest(v_marked) n)
        + (select count(*) from ledger_data.overdue_at(v_tenant, statement_timestamp()));
end
$$;
call ledger_data.expose('ledger_data.backlog_size', '{ledger_analyst, ledger_service, ledger_worker}');
