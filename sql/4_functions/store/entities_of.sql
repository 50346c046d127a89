-- The entities whose rows these records may change. Unless p_are_going, a mention of one that is already stored for
-- the same readers changes nothing.
create or replace function ledger_data.entities_of(p_tenant text, p_record_nos bigint[], p_are_going boolean default false)
returns text[]
language plpgsql stable as $$
declare
    -- An entity that has no name of its own takes that of one which is merged into it.
    v_changed text[] := ledger_data.same_entities(ledger_data.whole_reading(p_tenant), array(
        select entity_id from ledger_data.entities where tenant_id = p_tenant and record_no = any(p_record_nos)
        union
        select unnest(array[entity_id, other_id]) from ledger_data.merges
        where tenant_id = p_tenant and record_no = any(p_record_nos)
    ));
begin
    return array(
        select unnest(v_changed)
        union
        select m.id from (
            select unnest(array[subject_id, object_id]), scopes from ledger_data.claims
            where tenant_id = p_tenant and record_no = any(p_record_nos)
            union
            select unnest(participants), scopes from ledger_data.events where tenant_id = p_tenant and record_no = any(p_record_nos)
        ) m (id, scopes)
        where m.id is not null and (p_are_going or not exists (
            select from ledger_data.stored_entities e where e.tenant_id = p_tenant and e.entity_id = m.id and e.scopes <@ m.scopes
            offset 0
        ))
    );
end
$$;
