-- Call it first in the transaction that writes the result. False if another worker has taken over: then roll back.
create or replace function ledger_data.finish_jobs(p_queue text, p_job_nos bigint[], p_attempt integer) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_count integer;
begin
    delete from ledger_data.jobs
    where tenant_id = v_tenant and queue = p_queue and job_no = any(p_job_nos) and attempts = p_attempt;
    get diagnostics v_count = row_count;
    return v_count = cardinality(p_job_nos);
end
$$;
call ledger_data.expose('ledger_data.finish_jobs', '{ledger_worker}');
