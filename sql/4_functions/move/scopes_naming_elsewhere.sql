-- The sets of scopes in which something other than these documents uses this very id.
create or replace function ledger_data.scopes_naming_elsewhere(p_tenant text, p_entity_id text, p_ids text[])
returns table (scopes text[])
language sql stable as $$
    select distinct scopes from (
        select tenant_id, document_id, scopes from ledger_data.entities where entity_id = p_entity_id
        union all select tenant_id, document_id, scopes from ledger_data.claims where subject_id = p_entity_id
        union all select tenant_id, document_id, scopes from ledger_data.claims where object_id = p_entity_id
        union all select tenant_id, document_id, scopes from ledger_data.events where participants @> array[p_entity_id]
    ) mentions
    where tenant_id = p_tenant and (document_id = any(p_ids)) is not true
$$;
