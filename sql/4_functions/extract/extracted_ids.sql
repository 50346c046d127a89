-- Maps the ids that an extractor has made to those that the same mentions got before, under an earlier salt.
create or replace function ledger_data.extracted_ids(p_entities jsonb) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return (
        select coalesce(jsonb_object_agg(g.entity_id, earlier.entity_id), '{}')
        from jsonb_to_recordset(p_entities) g (entity_id text, name text, type text, identifiers jsonb), lateral (
            select entity_id from ledger_data.entities
            where tenant_id = v_tenant and left(name, 100) = left(g.name, 100) and name <> '' and name = g.name
                and type = g.type and identifiers is not distinct from g.identifiers and extractor_version is not null
            limit 1
        ) earlier
        where earlier.entity_id <> g.entity_id
    );
end
$$;
call ledger_data.expose('ledger_data.extracted_ids', '{ledger_worker}');
