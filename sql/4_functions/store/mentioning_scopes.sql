-- The scopes of each record that makes an id an entity: a name that is not withdrawn, a claim or an event.
create or replace function ledger_data.mentioning_scopes(p_tenant text, p_entity_id text) returns table (scopes text[])
language sql stable as $$
    select c.scopes from ledger_data.claims c where c.tenant_id = p_tenant and c.subject_id = p_entity_id
    union all
    select c.scopes from ledger_data.claims c where c.tenant_id = p_tenant and c.object_id = p_entity_id
    union all
    select n.scopes from ledger_data.entities n cross join ledger_data.origin_stands(p_tenant, n.document_id, n.extractor_version)
    where n.tenant_id = p_tenant and n.entity_id = p_entity_id
    union all
    select v.scopes from ledger_data.events v where v.tenant_id = p_tenant and v.participants @> array[p_entity_id]
$$;
