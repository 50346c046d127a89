-- Rules on the claims among the records, and queues the claims that the other records affect.
create or replace function ledger_data.validate(p_record_nos bigint[]) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_waiting int8multirange;
    v_others bigint[];
    v_affected bigint[];
    v_claim_nos bigint[];
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    -- Claims that still wait for their first validation will see any change then, unless a fellow has had them promoted.
    -- In a first load, that is all of them.
    select ledger_data.number_set(array_agg(entry_no) filter (where entry_no is not null)),
        array_agg(job_no) filter (where entry_no is null)
    into v_waiting, v_others
    from ledger_data.jobs where tenant_id = v_tenant and queue = 'validate';
    if exists (select from ledger_data.claims where tenant_id = v_tenant and not v_waiting @> entry_no)
        or exists (select from ledger_data.decisions where tenant_id = v_tenant)
        or exists (select from ledger_data.events where tenant_id = v_tenant)
        or exists (select from ledger_data.withdrawals where tenant_id = v_tenant) then
        v_affected := array(
            select n from (select unnest(ledger_data.affected_by(v_tenant, p_record_nos)) except select unnest(p_record_nos)) a (n)
            where v_waiting @> (select entry_no from ledger_data.claims where tenant_id = v_tenant and record_no = n) is not true
                or exists (select from ledger_data.decisions where tenant_id = v_tenant and claim_no = n offset 0)
            order by 1
        );
        v_claim_nos := array(
            select record_no from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_affected) order by 1
        );
        perform ledger_data.enqueue(v_tenant, 'validate', v_claim_nos);
        perform ledger_data.enqueue(v_tenant, 'project', array(select unnest(v_affected) except select unnest(v_claim_nos)));
    else
        -- These records affect nothing yet. The same holds for the other jobs that are not of claims, each of which would
        -- look through all the claims again.
        with passed as (
            delete from ledger_data.jobs
            where tenant_id = v_tenant and queue = 'validate' and job_no = any(array(
                select job_no from ledger_data.jobs
                where tenant_id = v_tenant and queue = 'validate' and job_no = any(v_others) and attempts = 0
                for update skip locked
            ))
            returning record_nos
        )
        select array(select unnest(record_nos) from passed) into v_affected;
        perform ledger_data.enqueue(v_tenant, 'project', p_record_nos || v_affected);
        return;
    end if;
    perform ledger_data.apply_rulings(ledger_data.open_entry(v_tenant, 'validate'), 'validate', p_record_nos);
    perform ledger_data.enqueue_checks(v_tenant, p_record_nos);
    perform ledger_data.enqueue(v_tenant, 'promote', array(select unnest(p_record_nos) order by 1));
end
$$;
call ledger_data.expose('ledger_data.validate', '{ledger_worker}');
