create or replace function ledger_data.unstore_tenant(p_tenant text) returns void
language plpgsql as $$
begin
    delete from ledger_data.stored_facts where tenant_id = p_tenant;
    delete from ledger_data.stored_lineage where tenant_id = p_tenant;
    delete from ledger_data.stored_versions where tenant_id = p_tenant;
    delete from ledger_data.stored_conflicts where tenant_id = p_tenant;
    delete from ledger_data.stored_spans where tenant_id = p_tenant;
    delete from ledger_data.stored_entities where tenant_id = p_tenant;
    delete from ledger_data.stored_documents where tenant_id = p_tenant;
    delete from ledger_data.stored_candidates where tenant_id = p_tenant;
    delete from ledger_data.wider_views where tenant_id = p_tenant;
    delete from ledger_data.unstored_views where tenant_id = p_tenant;
end
$$;
