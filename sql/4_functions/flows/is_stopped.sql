-- A stopped instance's calls are still served, since the jobs that it has in hand may need them.
create or replace function ledger_data.is_stopped(p_tenant text, p_flow_id text, p_queue text) returns boolean
language sql stable as $$
    select p_flow_id <> 'default' and not exists (
        select from ledger_data.flows
        where tenant_id = p_tenant and flow_id = p_flow_id
            and (is_running or definition -> 'class' -> (p_queue || ':{class}') is not null)
    )
$$;
