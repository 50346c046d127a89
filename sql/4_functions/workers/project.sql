create function ledger_data.project(p_record_nos bigint[], p_audience_no bigint, p_now timestamptz) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.refresh(p_record_nos, p_audience_no, p_now, 'project');
    perform ledger_data.enqueue(v_tenant, 'embed:' || model, array(
        select record_no from ledger_data.claims where tenant_id = v_tenant and record_no = any(p_record_nos) order by 1
    ), p_size => 256)
    from ledger_data.embedders where tenant_id = v_tenant and p_audience_no is null;
end
$$;
