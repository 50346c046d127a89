-- Gives jobs back: with an error, to be tried after a growing pause; without one, as if never taken.
-- A final error is one that trying again would only repeat, at a price.
create function ledger_data.release_jobs(
    p_queue text, p_job_nos bigint[], p_attempt integer, p_error text, p_is_final boolean default false
) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    update ledger_data.jobs set
        attempts = case when p_is_final then ledger_data.max_attempts() else attempts - (p_error is null)::integer end,
        run_after = clock_timestamp() + case when p_error is null then 0 else 2 ^ attempts end * interval '1 second',
        last_error = coalesce(left(p_error, 1000), last_error),
        is_leased = false
    where tenant_id = v_tenant and queue = p_queue and job_no = any(p_job_nos) and attempts = p_attempt;
end
$$;
