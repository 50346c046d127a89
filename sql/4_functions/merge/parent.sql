-- The entity that this one was merged into, unless that was undone.
create or replace function ledger_data.parent(p_tenant text, p_entity_id text) returns table (id text)
language sql stable as $$
    select other_id from (
        select action, other_id from ledger_data.merges
        where tenant_id = p_tenant and entity_id = p_entity_id and action <> 'keep apart'
        order by entry_no desc, record_no desc
        limit 1
    ) latest
    where action = 'merge'
$$;
