-- Rules on the claims among the records, and queues the claims that the other records affect.
create function ledger_data.validate(p_record_nos bigint[]) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_affected bigint[];
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    -- Claims that still wait for their first validation will see the change then.
    v_affected := array(
        select unnest(ledger_data.affected_by(v_tenant, p_record_nos))
        except
        select unnest(p_record_nos)
        order by 1
    );
    if v_affected <> '{}' then
        perform ledger_data.enqueue(v_tenant, 'validate', array(
            select n from unnest(v_affected) n
            where (select entry_no from ledger_data.claims where tenant_id = v_tenant and record_no = n) in (
                select entry_no from ledger_data.jobs
                where tenant_id = v_tenant and queue = 'validate' and entry_no is not null
            ) is not true
        ));
    end if;
    perform ledger_data.apply_rulings(ledger_data.open_entry(v_tenant, 'validate'), 'validate', p_record_nos);
    perform ledger_data.enqueue_checks(v_tenant, p_record_nos);
    perform ledger_data.enqueue(v_tenant, 'promote', array(select unnest(p_record_nos) order by 1));
end
$$;
