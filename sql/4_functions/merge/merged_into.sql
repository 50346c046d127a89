-- The id that stands for an entity. No row unless that is another's.
create or replace function ledger_data.merged_into(r ledger_data.reading, p_entity_id text) returns table (id text)
language sql stable as $$
    select canonical_id from (
        select canonical_id from ledger_data.identities
        where r.identities_no is not null and tenant_id = r.tenant_id and entity_id = p_entity_id
            and record_no + 0 <= r.identities_no  -- the sum keeps the planner off the primary key
        order by entry_no desc, record_no desc
        limit 1
    ) latest
    where canonical_id <> p_entity_id
$$;
