-- For a message that was used in part: its job stays to show the failure, but it must not be used again.
create or replace function ledger_data.empty_message(p_queue text, p_job_no bigint) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    update ledger_data.messages set body = null
    where tenant_id = v_tenant and queue = p_queue and job_no = p_job_no and body is not null;
    return found;
end
$$;
call ledger_data.expose('ledger_data.empty_message', '{ledger_worker}');
