-- A canonical id, and then the ids that are merged into it.
create or replace function ledger_data.members(r ledger_data.reading, p_canonical_id text) returns table (id text)
language sql stable as $$
    select p_canonical_id
    union all
    select once.entity_id
    from (
        select distinct entity_id from ledger_data.identities
        where r.identities_no is not null and tenant_id = r.tenant_id and canonical_id = p_canonical_id
    ) once, ledger_data.merged_into(r, once.entity_id) m
    where m.id = p_canonical_id
$$;
