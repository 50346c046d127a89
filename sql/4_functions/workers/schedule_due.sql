-- Queues the facts that may have expired (p_queue is expire) or changed by decay (decay). The job takes the
-- due time's place, so a fact is queued once.
create or replace function ledger_data.schedule_due(p_queue text, p_now timestamptz) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_now timestamptz := coalesce(p_now, statement_timestamp());
    v_tenant text;
    v_claim_nos bigint[];
begin
    for v_tenant in
        select tenant_id from ledger_data.locks t
        where name = 'project' and case p_queue
            when 'expire' then exists (select from ledger_data.stored_spans where tenant_id = t.tenant_id and expire_at <= v_now)
            else exists (select from ledger_data.stored_spans where tenant_id = t.tenant_id and decay_at <= v_now)
        end
    loop
        execute format($query$
            with due as (
                update ledger_data.stored_spans set %1$I = null
                where tenant_id = $1 and claim_no in (
                    select claim_no from ledger_data.stored_spans
                    where tenant_id = $1 and %1$I <= $2 limit 100000 for update skip locked
                )
                returning claim_no
            )
            select array_agg(claim_no) from due
        $query$, p_queue || '_at') into v_claim_nos using v_tenant, v_now;
        perform ledger_data.enqueue(v_tenant, p_queue, v_claim_nos);
    end loop;
end
$$;
call ledger_data.expose('ledger_data.schedule_due', '{ledger_worker}');
