-- The number of an instance's oldest message in a queue, apart from these, that is still to be handled.
create or replace function ledger_data.first_unfinished(p_flow_id text, p_queue text, p_job_nos bigint[]) returns bigint
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return (
        select job_no from ledger_data.jobs j
        where tenant_id = v_tenant and queue = p_queue and flow_id = p_flow_id and job_no not in (select unnest(p_job_nos))
            and ledger_data.job_state(row(j.*)) in ('waiting', 'running')
        order by job_no limit 1
    );
end
$$;
call ledger_data.expose('ledger_data.first_unfinished', '{ledger_worker}');
