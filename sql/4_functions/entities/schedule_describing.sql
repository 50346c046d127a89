-- A job names an entity by one of its records. While jobs wait, further changes gather in `undescribed`.
create or replace function ledger_data.schedule_describing() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_record_nos bigint[];
    r ledger_data.reading := ledger_data.whole_reading(v_tenant);
begin
    if exists (
        select from ledger_data.jobs j
        where tenant_id = v_tenant and queue = 'describe' and ledger_data.job_state(row(j.*)) in ('waiting', 'running')
    ) then
        return;
    end if;
    perform ledger_data.take_lock(v_tenant, 'embed');
    with taken as (delete from ledger_data.undescribed where tenant_id = v_tenant returning entity_id)
    select array_agg(e.record_no) into v_record_nos
    from (select distinct c.id from taken, ledger_data.canonical(r, taken.entity_id) c) roots,
        lateral (
            select record_no from ledger_data.entities
            where tenant_id = v_tenant and entity_id = any(ledger_data.same_entities(r, array[roots.id])) limit 1
        ) e;
    perform ledger_data.enqueue(v_tenant, 'describe', v_record_nos, p_size => 1);
end
$$;
call ledger_data.expose('ledger_data.schedule_describing', '{ledger_worker}');
