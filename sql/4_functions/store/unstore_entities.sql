create or replace function ledger_data.unstore_entities(p_tenant text, p_entity_ids text[]) returns void
language plpgsql as $$
begin
    delete from ledger_data.stored_entities where tenant_id = p_tenant and entity_id = any(p_entity_ids);
    delete from ledger_data.wider_views where tenant_id = p_tenant and entity_id = any(p_entity_ids);
    delete from ledger_data.unstored_views where tenant_id = p_tenant and entity_id = any(p_entity_ids);
end
$$;
