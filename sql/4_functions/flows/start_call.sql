create or replace function ledger_data.start_call(p_flow_id text, p_queue text, p_request json, p_timeout interval) returns bigint
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_job_no bigint := nextval('ledger_data.numbers');
begin
    insert into ledger_data.calls values (v_tenant, v_job_no, clock_timestamp() + p_timeout, p_request);
    insert into ledger_data.jobs (tenant_id, queue, job_no, flow_id, record_nos, size)
    values (v_tenant, p_queue, v_job_no, p_flow_id, array[v_job_no], 1);
    return v_job_no;
end
$$;
call ledger_data.expose('ledger_data.start_call', '{ledger_service, ledger_worker}');
