-- A hidden entity gets the same error as a missing one.
create or replace function ledger_data.require_entity(r ledger_data.reading, p_entity_id text) returns void
language plpgsql stable as $$
declare
    v_ids text[] := ledger_data.same_entities(r, array[p_entity_id]);
begin
    if not exists (
        select from (
            select tenant_id, scopes from ledger_data.entities where entity_id = any(v_ids)
            union all select tenant_id, scopes from ledger_data.claims where subject_id = any(v_ids)
            union all select tenant_id, scopes from ledger_data.claims where object_id = any(v_ids)
            union all select tenant_id, scopes from ledger_data.events where participants && v_ids
        ) mentions
        where tenant_id = r.tenant_id and scopes <@ r.scopes
    ) then
        raise sqlstate 'LG002' using message = format(
            'There is no entity %s in tenant %s within your scopes.', quote_literal(p_entity_id), r.tenant_id
        );
    end if;
end
$$;
