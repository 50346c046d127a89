-- Keeps the versions of one file in the order of sending. False while an earlier one is still to be decoded.
-- Otherwise it drops those that have failed for good, which a retry would publish over this one.
create or replace function ledger_data.supersede_files(p_queue text, p_job_no bigint) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_earlier bigint[] := array(
        select earlier.job_no from ledger_data.messages this, ledger_data.messages earlier
        where this.tenant_id = v_tenant and this.queue = p_queue and this.job_no = p_job_no
            and earlier.tenant_id = v_tenant and earlier.queue = p_queue and earlier.job_no < p_job_no
            and earlier.document_ids[1] = this.document_ids[1]
    );
begin
    delete from ledger_data.jobs
    where tenant_id = v_tenant and queue = p_queue and job_no in (
        select job_no from ledger_data.jobs j
        where tenant_id = v_tenant and queue = p_queue and job_no = any(v_earlier) and ledger_data.job_state(row(j.*)) = 'failed'
        for update
    );
    return not exists (
        select from ledger_data.jobs j
        where tenant_id = v_tenant and queue = p_queue and job_no = any(v_earlier)
            and not ledger_data.is_stopped(v_tenant, j.flow_id, p_queue)
    );
end
$$;
call ledger_data.expose('ledger_data.supersede_files', '{ledger_worker}');
