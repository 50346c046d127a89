-- Ends a run, and queues one job for each top community under which a chosen summary is missing or behind.
create or replace function ledger_data.finish_communities(p_audience_no bigint, p_change_no bigint, p_now timestamptz) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_tops bigint[] := array(
        select distinct top_no from ledger_data.summaries_due(p_audience_no, null, null, p_now)
    );
begin
    delete from ledger_data.jobs
    where tenant_id = v_tenant and queue = 'summarise' and job_no in (
        select job_no from ledger_data.jobs j
        where tenant_id = v_tenant and queue = 'summarise' and audience_no = p_audience_no
            and record_nos[1] <> all(v_tops) and ledger_data.job_state(row(j.*)) <> 'running'
        for update skip locked
    );
    with tops as materialized (
        select community_no, rank from ledger_data.communities
        where tenant_id = v_tenant and audience_no = p_audience_no and community_no = any(v_tops)
    )
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size, audience_no)
    select v_tenant, 'summarise', array[community_no], 1, p_audience_no from tops
    order by rank desc, community_no
    on conflict do nothing;
    -- Last, since the fact workers write this row too.
    update ledger_data.community_progress set seen_no = p_change_no
    where tenant_id = v_tenant and audience_no = p_audience_no;
end
$$;
call ledger_data.expose('ledger_data.finish_communities', '{ledger_worker}');
