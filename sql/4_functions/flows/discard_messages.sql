-- Drops an instance's messages that have failed or, with p_all, also those that wait. Returns how many.
create function ledger_data.discard_messages(p_flow_id text, p_all boolean) returns integer
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_job_nos int8multirange := ledger_data.number_set(array(
        select job_no from ledger_data.jobs j
        where tenant_id = v_tenant and flow_id = p_flow_id and flow_id <> 'default'
            and queue <> 'check'  -- not a message: without it, a stored claim would wait for ever
            and (p_all or ledger_data.job_state(row(j.*)) in ('failing', 'failed'))
        for update
    ));
    v_count integer;
    v_uncut bigint[];
begin
    with gone as (
        delete from ledger_data.jobs
        where tenant_id = v_tenant and v_job_nos @> job_no
        returning queue, record_nos, size
    ), unwanted as (
        delete from ledger_data.unread_chunks
        where tenant_id = v_tenant and flow_id = p_flow_id
            and chunk_no = any(array(select record_nos[1] from gone where queue = 'kg-extract-relationships'))
    )
    select coalesce(sum(size), 0), array(select unnest(record_nos) from gone where queue = 'chunker')
    into v_count, v_uncut from gone;
    -- Their documents are stored, and search needs their chunks.
    perform ledger_data.enqueue(v_tenant, 'chunker', v_uncut, p_size => 500);
    return v_count;
end
$$;
