-- The ids that any of these was ever unmerged or kept apart from. Only a reviewer joins such a pair again.
create or replace function ledger_data.kept_from(p_tenant text, p_entity_ids text[]) returns setof text
language sql stable as $$
    select theirs from unnest(p_entity_ids) id, lateral (
        (select other_id from ledger_data.merges where tenant_id = p_tenant and entity_id = id and action <> 'merge'
            order by entry_no, record_no)  -- picks the right index while the table has no statistics
        union all
        select entity_id from ledger_data.merges where tenant_id = p_tenant and other_id = id and action <> 'merge'
        offset 0
    ) apart (theirs)
$$;
