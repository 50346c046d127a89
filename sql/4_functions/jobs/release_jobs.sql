-- Gives jobs back: with an error, to be tried after a growing pause; without one, as if never taken.
create function ledger_data.release_jobs(p_queue text, p_job_nos bigint[], p_attempt integer, p_error text)
returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    update ledger_data.jobs set
        attempts = attempts - (p_error is null)::integer,
        run_after = clock_timestamp() + case when p_error is null then 0 else 2 ^ attempts end * interval '1 second',
        last_error = coalesce(left(p_error, 1000), last_error),
        is_leased = false
    where tenant_id = v_tenant and queue = p_queue and job_no = any(p_job_nos) and attempts = p_attempt;
end
$$;
