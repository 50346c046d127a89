create or replace function ledger_data.unstore_facts(p_tenant text, p_claim_nos bigint[], p_with_versions boolean default true)
returns void
language plpgsql as $$
begin
    delete from ledger_data.stored_facts where tenant_id = p_tenant and claim_no = any(p_claim_nos);
    delete from ledger_data.stored_lineage where tenant_id = p_tenant and claim_no = any(p_claim_nos);
    if p_with_versions then
        delete from ledger_data.stored_versions where tenant_id = p_tenant and claim_no = any(p_claim_nos);
    end if;
    delete from ledger_data.stored_conflicts where tenant_id = p_tenant and claim_no = any(p_claim_nos);
    delete from ledger_data.stored_spans where tenant_id = p_tenant and claim_no = any(p_claim_nos);
    delete from ledger_data.wider_views where tenant_id = p_tenant and claim_no = any(p_claim_nos);
    delete from ledger_data.unstored_views where tenant_id = p_tenant and claim_no = any(p_claim_nos);
end
$$;
