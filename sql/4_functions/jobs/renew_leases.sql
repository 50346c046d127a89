-- A job whose result is being written is locked, and needs no lease.
create or replace function ledger_data.renew_leases(p_queue text, p_job_nos bigint[], p_attempt integer, p_lease interval)
returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_until timestamptz := clock_timestamp() + p_lease;
begin
    update ledger_data.jobs set run_after = v_until
    where tenant_id = v_tenant and queue = p_queue and job_no in (
        select job_no from ledger_data.jobs
        where tenant_id = v_tenant and queue = p_queue and job_no = any(p_job_nos) and attempts = p_attempt
            and leased_at is not null
        for update skip locked
    );
end
$$;
call ledger_data.expose('ledger_data.renew_leases', '{ledger_worker}');
