-- Queues the audiences whose facts have changed. A load is left to finish first: half a graph divides badly.
create or replace function ledger_data.schedule_communities(p_only_tenant text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    with due as materialized (
        select p.tenant_id, p.audience_no from ledger_data.community_progress p
        where p.change_no <> p.seen_no and (p_only_tenant is null or p.tenant_id = p_only_tenant)
            and not exists (
                select from ledger_data.jobs
                where tenant_id = p.tenant_id and queue = 'communities' and audience_no = p.audience_no
            )
            and not exists (
                select from ledger_data.jobs j
                where tenant_id = p.tenant_id and queue in ('validate', 'promote', 'project', 'graph')
                    and ledger_data.job_state(row(j.*)) in ('waiting', 'running')
            )
            -- Only those that run: with no model, the others may wait for ever.
            and not exists (
                select from ledger_data.jobs j
                where tenant_id = p.tenant_id and queue in (ledger_data.extraction_queue(), 'check')
                    and ledger_data.job_state(row(j.*)) = 'running'
            )
    )
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size, audience_no)
    select tenant_id, 'communities', array[audience_no], 1, audience_no from due
    order by tenant_id, audience_no
    on conflict do nothing;
end
$$;
call ledger_data.expose('ledger_data.schedule_communities', '{ledger_worker}');
