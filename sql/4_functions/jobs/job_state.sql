create or replace function ledger_data.job_state(j ledger_data.jobs) returns text
language sql stable as $$
    select case
        when j.leased_at is not null and j.run_after > statement_timestamp() then 'running'
        when j.attempts >= ledger_data.max_attempts() then 'failed'
        when j.last_error is not null and j.leased_at is null then 'failing'
        else 'waiting'
    end
$$;
