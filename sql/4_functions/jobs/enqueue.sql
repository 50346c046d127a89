create or replace function ledger_data.enqueue(
    p_tenant text, p_queue text, p_record_nos bigint[], p_entry_no bigint default null,
    p_audience_no bigint default null, p_size integer default 5000, p_settings jsonb default null,
    p_flow_id text default 'default'
) returns void
language plpgsql as $$
begin
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size, entry_no, audience_no, settings, flow_id)
    select p_tenant, p_queue, p_record_nos[first:first + p_size - 1],
        least(p_size, cardinality(p_record_nos) - first + 1), case when cardinality(p_record_nos) <= p_size then p_entry_no end,
        p_audience_no, p_settings, p_flow_id
    from generate_series(1, cardinality(p_record_nos), p_size) first;
end
$$;
