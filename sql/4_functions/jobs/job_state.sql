create function ledger_data.job_state(j ledger_data.jobs) returns text
language sql stable as $$
    select case
        when j.is_leased and j.run_after > statement_timestamp() then 'running'
        when j.attempts >= ledger_data.max_attempts() then 'failed'
        when j.last_error is not null and not j.is_leased then 'failing'
        else 'waiting'
    end
$$;
