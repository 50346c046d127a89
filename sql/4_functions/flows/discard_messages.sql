-- Drops an instance's messages that have failed or, with p_all, also those that wait. Returns how many.
create or replace function ledger_data.discard_messages(p_flow_id text, p_all boolean) returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_definition json := (select definition from ledger_data.flows where tenant_id = v_tenant and flow_id = p_flow_id);
    v_job_nos int8multirange := ledger_data.number_set(array(
        select job_no from ledger_data.jobs j
        where tenant_id = v_tenant and flow_id = p_flow_id and ledger_data.is_processor(v_definition, queue)
            and (p_all or ledger_data.job_state(row(j.*)) in ('failing', 'failed'))
        for update
    ));
    v_gone ledger_data.jobs[];
begin
    with gone as (delete from ledger_data.jobs where tenant_id = v_tenant and v_job_nos @> job_no returning *)
    select array_agg(gone::ledger_data.jobs) into v_gone from gone;
    perform ledger_data.abandon_ingestion(v_tenant, p_flow_id, v_gone);
    return (select coalesce(sum(size), 0) from unnest(v_gone));
end
$$;
call ledger_data.expose('ledger_data.discard_messages', '{ledger_reviewer}');
