create or replace function ledger_data.answer_call(p_job_no bigint, p_response json) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    update ledger_data.calls set response = p_response where tenant_id = v_tenant and job_no = p_job_no;
end
$$;
call ledger_data.expose('ledger_data.answer_call', '{ledger_worker}');
