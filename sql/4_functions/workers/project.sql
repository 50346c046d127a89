create or replace function ledger_data.project(p_record_nos bigint[], p_audience_no bigint, p_now timestamptz, p_job_no bigint)
returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_claim_nos bigint[];
begin
    perform ledger_data.refresh(p_record_nos, p_audience_no, p_now, 'project', p_job_no);
    if p_audience_no is null then
        v_claim_nos := array(
            select record_no from ledger_data.claims where tenant_id = v_tenant and record_no = any(p_record_nos) order by 1
        );
        perform ledger_data.enqueue(v_tenant, 'index', v_claim_nos, p_size => 2000);
        perform ledger_data.enqueue_embedding(v_tenant, model, v_claim_nos)
        from ledger_data.models(v_tenant) model;
    end if;
end
$$;
call ledger_data.expose('ledger_data.project', '{ledger_worker}');
