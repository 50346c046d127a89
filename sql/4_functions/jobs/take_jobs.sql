-- Leases the oldest job in a queue, and with it other small ones, up to p_size records.
-- The attempt is counted here, so a job that kills its worker still runs out of attempts. A job that has
-- been tried runs alone, so that it does not take others down with it.
create or replace function ledger_data.take_jobs(p_tenant text, p_queue text, p_flow_id text, p_size integer, p_lease interval)
returns table (job_nos bigint[], attempt integer, record_nos bigint[], audience_no bigint, settings jsonb)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    v_now timestamptz := clock_timestamp();
    v_first ledger_data.jobs;
    v_job_nos bigint[];
begin
    select * into v_first from ledger_data.jobs
    where tenant_id = p_tenant and queue = p_queue and flow_id = p_flow_id and run_after <= v_now
        and attempts < ledger_data.max_attempts() and not ledger_data.is_stopped(p_tenant, p_flow_id, p_queue)
    order by job_no limit 1 for update skip locked;
    if not found then
        return;
    end if;
    v_job_nos := v_first.job_no || array(
        select job_no from (
            select job_no, sum(size) over (order by job_no) as total from (
                select job_no, size from ledger_data.jobs
                where tenant_id = p_tenant and queue = p_queue and flow_id = p_flow_id and job_no > v_first.job_no
                    and attempts = 0 and v_first.attempts = 0 and run_after <= v_now
                    and (audience_no, settings) is not distinct from (v_first.audience_no, v_first.settings)
                order by job_no limit greatest(p_size - v_first.size, 0) for update skip locked
            ) free
        ) counted
        where total <= p_size - v_first.size
    );
    return query
    with leased as (
        update ledger_data.jobs set attempts = attempts + 1, run_after = v_now + p_lease, leased_at = v_now
        where tenant_id = p_tenant and queue = p_queue and job_no = any(v_job_nos)
        returning record_nos
    )
    select v_job_nos, v_first.attempts + 1, array(select distinct unnest(record_nos) from leased),
        v_first.audience_no, v_first.settings;
end
$$;
call ledger_data.expose('ledger_data.take_jobs', '{ledger_worker}');
