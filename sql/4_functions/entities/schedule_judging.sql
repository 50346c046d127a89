create or replace function ledger_data.schedule_judging() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_proposal_nos bigint[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    with queued as (
        update ledger_data.merge_proposals set state = 'queued' where tenant_id = v_tenant and state = 'new'
            -- A name that was indexed before a proposal may yet merge by the rules, which costs no call.
            and (proposal_no > (
                select min(job_no) from ledger_data.jobs j
                where tenant_id = v_tenant and queue = 'resolve' and ledger_data.job_state(row(j.*)) in ('waiting', 'running')
            )) is not true
        returning proposal_no, score
    )
    select array_agg(proposal_no order by score desc, proposal_no) into v_proposal_nos from queued;
    perform ledger_data.enqueue(v_tenant, 'judge', v_proposal_nos, p_size => 1);
end
$$;
call ledger_data.expose('ledger_data.schedule_judging', '{ledger_worker}');
