-- The entity records that go when a document is erased: those that cite it, and all those of entities that
-- nothing else mentions.
create function ledger_data.names_from(p_tenant text, p_document_id text) returns bigint[]
language plpgsql stable as $$
declare
    v_orphans text[] := array(
        select id from (
            select unnest(array[subject_id, object_id]) from ledger_data.claims
            where tenant_id = p_tenant and document_id = p_document_id
            union
            select unnest(participants) from ledger_data.events
            where tenant_id = p_tenant and document_id = p_document_id
        ) mentioned (id)
        where not exists (
            select from ledger_data.claims where tenant_id = p_tenant and subject_id = id and document_id <> p_document_id
        ) and not exists (
            select from ledger_data.claims where tenant_id = p_tenant and object_id = id and document_id <> p_document_id
        )
        except
        select unnest(participants) from ledger_data.events where tenant_id = p_tenant and document_id <> p_document_id
    );
begin
    return array(
        select record_no from ledger_data.entities where tenant_id = p_tenant and document_id = p_document_id
        union
        select record_no from ledger_data.entities
        where tenant_id = p_tenant and entity_id = any(v_orphans) and document_id is null
    );
end
$$;
