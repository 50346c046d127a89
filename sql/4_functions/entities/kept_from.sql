-- The ids that any of these was ever unmerged or kept apart from. Only a reviewer joins such a pair again.
create function ledger_data.kept_from(p_tenant text, p_entity_ids text[]) returns setof text
language plpgsql stable as $$
begin
    return query
    select other_id from ledger_data.merges where tenant_id = p_tenant and entity_id = any(p_entity_ids) and action <> 'merge'
    union
    select entity_id from ledger_data.merges where tenant_id = p_tenant and other_id = any(p_entity_ids) and action <> 'merge';
end
$$;
