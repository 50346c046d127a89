-- The state of a call: waiting, running, answered, unanswered, untaken or lost. Any but the first two ends it.
create or replace function ledger_data.collect_call(p_queue text, p_job_no bigint, out state text, out response json)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_was_taken boolean := not exists (
        select from ledger_data.jobs where tenant_id = v_tenant and queue = p_queue and job_no = p_job_no and attempts = 0
    );
    c ledger_data.calls;
begin
    select * into c from ledger_data.calls where tenant_id = v_tenant and job_no = p_job_no;
    response := c.response;
    state := case
        when not found then 'lost'
        when response is not null then 'answered'
        when c.expires_at > clock_timestamp() then case when v_was_taken then 'running' else 'waiting' end
        when v_was_taken then 'unanswered'
        else 'untaken'
    end;
    if state not in ('waiting', 'running') then
        -- In the order that the worker takes them.
        delete from ledger_data.jobs where tenant_id = v_tenant and queue = p_queue and job_no = p_job_no;
        delete from ledger_data.calls where tenant_id = v_tenant and job_no = p_job_no;
    end if;
end
$$;
call ledger_data.expose('ledger_data.collect_call', '{ledger_service, ledger_worker}');
