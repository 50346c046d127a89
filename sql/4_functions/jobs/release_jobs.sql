-- Gives jobs back: with an error, to be tried after a growing pause; without one, as if never taken.
-- A final error is one that trying again would only repeat, at a price.
-- With a pause they wait that long, and the attempt does not count even with an error.
create or replace function ledger_data.release_jobs(
    p_queue text, p_job_nos bigint[], p_attempt integer, p_error text, p_is_final boolean default false,
    p_pause interval default null
) returns void
language plpgsql security definer set lock_timeout = 0 set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_erased_at timestamptz;
    v_now timestamptz;
begin
    -- An error can quote text that was erased while the job ran. An erasure that is under way holds this lock.
    if p_error is not null then
        perform ledger_data.take_lock(v_tenant, 'embed');
        select max(recorded_at) into v_erased_at from ledger_data.withdrawals where tenant_id = v_tenant and action = 'erase';
    end if;
    v_now := clock_timestamp();
    update ledger_data.jobs set
        attempts = case
            when p_is_final then ledger_data.max_attempts()
            else attempts - (p_error is null or p_pause is not null)::integer
        end,
        run_after = v_now + coalesce(p_pause, case when p_error is null then 0 else 2 ^ attempts end * interval '1 second'),
        last_error = case
            when p_error is null then case when p_pause is null then last_error end
            when v_erased_at > leased_at then 'The error was removed by an erasure.'
            else left(p_error, 1000)
        end,
        leased_at = null
    where tenant_id = v_tenant and queue = p_queue and job_no = any(p_job_nos) and attempts = p_attempt;
end
$$;
call ledger_data.expose('ledger_data.release_jobs', '{ledger_worker}');
