-- Clears the calls whose callers went away. The margin lets one who is still there learn that its time ran out.
create or replace function ledger_data.sweep_calls() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_before timestamptz := clock_timestamp() - interval '10 seconds';
    v_tenant text;
begin
    for v_tenant in select distinct tenant_id from ledger_data.calls where expires_at < v_before loop
        delete from ledger_data.calls
        where tenant_id = v_tenant and job_no in (
            select job_no from ledger_data.calls where tenant_id = v_tenant and expires_at < v_before for update skip locked
        );
    end loop;
end
$$;
call ledger_data.expose('ledger_data.sweep_calls', '{ledger_worker}');
