create function ledger_data.enqueue_resolution(p_tenant text, p_entity_ids text[]) returns void
language plpgsql as $$
begin
    perform ledger_data.enqueue(p_tenant, 'resolve', array(
        select name_no from ledger_data.entity_names
        where tenant_id = p_tenant and entity_id = any(p_entity_ids) and (is_extracted or identifier_keys <> '{}')
        order by 1
    ), p_size => 256);
end
$$;
