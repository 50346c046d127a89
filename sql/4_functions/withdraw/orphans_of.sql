-- The entities that only these documents mention. One that was also supplied apart from them is not among them.
create or replace function ledger_data.orphans_of(p_tenant text, p_document_ids text[]) returns text[]
language plpgsql stable as $$
begin
    return array(
        select id from (
            select unnest(array[subject_id, object_id]) from ledger_data.claims
            where tenant_id = p_tenant and document_id = any(p_document_ids)
            union
            select unnest(participants) from ledger_data.events where tenant_id = p_tenant and document_id = any(p_document_ids)
            union
            select entity_id from ledger_data.entities where tenant_id = p_tenant and document_id = any(p_document_ids)
        ) mentioned (id)
        where id is not null and not exists (
            select from ledger_data.claims where tenant_id = p_tenant and subject_id = id and document_id <> all(p_document_ids)
        ) and not exists (
            select from ledger_data.claims where tenant_id = p_tenant and object_id = id and document_id <> all(p_document_ids)
        ) and not exists (
            select from ledger_data.entities
            where tenant_id = p_tenant and entity_id = id and (document_id = any(p_document_ids)) is not true
        ) and not exists (
            select from ledger_data.events
            where tenant_id = p_tenant and participants @> array[id] and document_id <> all(p_document_ids)
        )
    );
end
$$;
