-- The oldest and the newest job of one of the caller's queues, and whether the oldest has failed for good.
create or replace function ledger_data.job_span(p_queue text, out first_no bigint, out last_no bigint, out has_failed boolean)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    select job_no, ledger_data.job_state(row(j.*)) = 'failed' into first_no, has_failed from ledger_data.jobs j
    where tenant_id = v_tenant and queue = p_queue and flow_id = 'default' order by job_no limit 1;
    select max(job_no) into last_no from ledger_data.jobs
    where tenant_id = v_tenant and queue = p_queue and flow_id = 'default';
end
$$;
call ledger_data.expose('ledger_data.job_span', '{ledger_service, ledger_worker}');
