-- Gives failed and failing jobs, of one tenant or, with a null, of all, all their attempts again. Postponed ones are due.
create or replace function ledger_data.retry_jobs(p_tenant text default null) returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_now timestamptz := clock_timestamp();
    v_tenant text;
    v_job_nos int8multirange;
    v_count integer;
    v_total integer := 0;
begin
    for v_tenant in
        select distinct tenant_id from ledger_data.jobs
        where (p_tenant is null or tenant_id = p_tenant) and (attempts > 0 or run_after > '-infinity')
    loop
        v_job_nos := ledger_data.number_set(array(
            select job_no from ledger_data.jobs j
            where tenant_id = v_tenant and (
                ledger_data.job_state(row(j.*)) in ('failing', 'failed') or leased_at is null and run_after > v_now
            )
            for update skip locked
        ));
        update ledger_data.jobs set attempts = 0, run_after = '-infinity', last_error = null, leased_at = null
        where tenant_id = v_tenant and v_job_nos @> job_no;
        get diagnostics v_count = row_count;
        v_total := v_total + v_count;
    end loop;
    return v_total;
end
$$;
call ledger_data.expose('ledger_data.retry_jobs', '{ledger_worker}');
