create or replace function ledger_data.store_candidates(p_tenant text, p_record_nos bigint[]) returns void
language plpgsql as $$
declare
    v_claim_nos bigint[] := array(
        select c.record_no from ledger_data.claims c left join ledger_data.latest_decision(p_tenant, c.record_no, null) d on true
        where c.tenant_id = p_tenant and c.record_no = any(p_record_nos) and coalesce(d.state, 'candidate') = 'candidate'
    );
begin
    delete from ledger_data.stored_candidates where tenant_id = p_tenant and claim_no = any(p_record_nos);
    insert into ledger_data.stored_candidates select p_tenant, unnest(v_claim_nos);
end
$$;
