-- A job whose result is being written is locked, and needs no lease.
create function ledger_data.renew_leases(p_queue text, p_job_nos bigint[], p_attempt integer, p_lease interval)
returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    update ledger_data.jobs set run_after = clock_timestamp() + p_lease
    where (tenant_id, queue, job_no) in (
        select tenant_id, queue, job_no from ledger_data.jobs
        where tenant_id = v_tenant and queue = p_queue and job_no = any(p_job_nos) and attempts = p_attempt
            and leased_at is not null
        for update skip locked
    );
end
$$;
