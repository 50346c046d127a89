-- An id, and every id that has stood for it: a graph may still hold it under any of them.
create or replace function ledger_data.ever_known_as(r ledger_data.reading, p_entity_id text) returns table (id text)
language sql stable as $$
    select p_entity_id
    union all
    select canonical_id from ledger_data.identities
    where r.identities_no is not null and tenant_id = r.tenant_id and entity_id = p_entity_id
    offset 0
$$;
