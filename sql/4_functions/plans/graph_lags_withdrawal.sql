-- Is something that was withdrawn still on its way out of the graphs?
create or replace function ledger_data.graph_lags_withdrawal(p_tenant text) returns boolean
language plpgsql stable as $$
begin
    return exists (select from ledger_data.withdrawals where tenant_id = p_tenant) and exists (
        select from ledger_data.jobs j
        where j.tenant_id = p_tenant and j.queue in ('validate', 'promote', 'project', 'graph') and j.entry_no is null and exists (
            select from ledger_data.withdrawals
            where tenant_id = p_tenant and record_no = any(j.record_nos) and action <> 'reinstate'
            union all
            select from ledger_data.decisions d, ledger_data.latest_decision(p_tenant, d.claim_no, null) latest
            where d.tenant_id = p_tenant and d.claim_no = any(j.record_nos) and d.state = 'retracted'
                and latest.state = 'retracted'
            union all
            select from (
                select tenant_id, record_no, document_id, extractor_version from ledger_data.entities
                union all
                select tenant_id, record_no, document_id, extractor_version from ledger_data.events
            ) o, ledger_data.origin_withdrawal(p_tenant, o.document_id, o.extractor_version)
            where o.tenant_id = p_tenant and o.record_no = any(j.record_nos)
        )
    );
end
$$;
