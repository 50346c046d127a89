-- Empties the tenant's indexes, or those that match. A job drops their tables later, since doing so here would
-- hold up searches until the transaction ends. Needs the `embed` lock.
create or replace function ledger_data.retire_vector_indexes(
    p_tenant text, p_model text default null, p_kind text default null, p_index_no bigint default null
) returns void
language plpgsql as $$
declare
    v_index_no bigint;
    v_settings jsonb;
begin
    for v_index_no in
        delete from ledger_data.vector_indexes
        where tenant_id = p_tenant and model = coalesce(p_model, model) and kind = coalesce(p_kind, kind)
            and index_no = coalesce(p_index_no, index_no)
        returning index_no
    loop
        execute format('delete from %s', ledger_data.vector_index_table(v_index_no));
        v_settings := jsonb_build_object('index_no', v_index_no);
        delete from ledger_data.jobs
        where tenant_id = p_tenant and (queue, job_no) in (
            select queue, job_no from ledger_data.jobs
            where tenant_id = p_tenant and queue = 'index_vectors' and settings = v_settings for update skip locked
        );
        insert into ledger_data.jobs (tenant_id, queue, record_nos, size) values (p_tenant, 'index_vectors', '{}', 0);
    end loop;
end
$$;
