-- Queues the extracted claims among these that only the check of their quotes holds back: a document at a time, or
-- the messages of a conversation that have the same scopes.
create or replace function ledger_data.enqueue_checks(p_tenant text, p_claim_nos bigint[]) returns void
language plpgsql as $$
declare
    v_job record;
begin
    for v_job in
        select array_agg(c.record_no order by c.record_no) as claim_nos, coalesce(c.flow_id, 'default') as flow_id,
            case when m.conversation is null then 10 else 24 end as size
        from ledger_data.claims c
        left join ledger_data.message_of(p_tenant, c.document_id) m on true
        left join ledger_data.latest_decision(p_tenant, c.record_no, null) d on true
        where c.tenant_id = p_tenant and c.record_no = any(p_claim_nos) and c.grounding = 'found'
            and coalesce(d.state, 'candidate') = 'candidate'
            and not exists (select from ledger_data.support_checks where tenant_id = p_tenant and claim_no = c.record_no offset 0)
            and c.record_no not in (
                select unnest(record_nos) from ledger_data.jobs
                where tenant_id = p_tenant and queue = 'check' and job_no > (select min(n) from unnest(p_claim_nos) n)
            )
        group by m.conversation, m.scopes, case when m.conversation is null then c.document_id end, c.flow_id
    loop
        perform ledger_data.enqueue(p_tenant, 'check', v_job.claim_nos, p_size => v_job.size, p_flow_id => v_job.flow_id);
    end loop;
end
$$;
