-- Lets a model that has caught up serve, and drops the vectors and jobs of the models that came before it.
create or replace function ledger_data.switch_embedder(p_model text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_backfill_no bigint;
    v_old text;
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['project', 'embed', 'index']) name;
    update ledger_data.embedders set is_whole = true
    where tenant_id = v_tenant and model = p_model and v_tenant in (select ledger_data.tenants_backfilled(p_model))
    returning backfill_no into v_backfill_no;
    for v_old in
        delete from ledger_data.embedders where tenant_id = v_tenant and backfill_no < v_backfill_no returning model
    loop
        insert into ledger_data.retired_embedders values (v_tenant, v_old, clock_timestamp())
        on conflict (tenant_id, model) do update set retired_at = excluded.retired_at;
        perform ledger_data.retire_vector_indexes(v_tenant, p_model => v_old);
        delete from ledger_data.event_vectors where tenant_id = v_tenant and model = v_old;
        delete from ledger_data.passage_vectors where tenant_id = v_tenant and model = v_old;
        delete from ledger_data.name_vectors where tenant_id = v_tenant and model = v_old;
        delete from ledger_data.jobs
        where tenant_id = v_tenant and (queue, job_no) in (
            select queue, job_no from ledger_data.jobs
            where tenant_id = v_tenant and ledger_data.embeds_with(queue, v_old) for update skip locked
        );
    end loop;
end
$$;
call ledger_data.expose('ledger_data.switch_embedder', '{ledger_worker}');
