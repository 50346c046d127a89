-- Entities and sources are in the graph while a lineage edge leads to them.
-- Asking for the next end in order keeps each lookup on its index. For `exists`, the planner may scan the other one.
create or replace function ledger_data.project_entities(
    r ledger_data.reading, a ledger_data.audiences, p_entities jsonb, p_sources jsonb
) returns void
language plpgsql as $$
declare
    v_entity integer := _label_id(a.graph_name, 'Entity');
    v_source integer := _label_id(a.graph_name, 'Source');
    v_properties jsonb := (
        select jsonb_object_agg(key, json_strip_nulls(json_build_object(
            'id', key, 'name', coalesce(e.name, key), 'type', e.type
        ))::text)
        from jsonb_object_keys(p_entities) key left join ledger_data.entity_record(r, a.scopes, key) e on true
    );
    v_unused text[];
begin
    with touched as materialized (
        select key, vertex, vertex = any(array(select end_id from "ABOUT" where end_id >= vertex order by 1 limit 1))
            or vertex = any(array(select end_id from "MENTIONS" where end_id >= vertex order by 1 limit 1))
            or vertex = any(array(select end_id from "INVOLVES" where end_id >= vertex order by 1 limit 1)) as is_used,
            agtype_in((v_properties ->> key)::cstring) as properties,
            (select properties from "Entity" where id = vertex) as stored
        from jsonb_each(p_entities), lateral (select _graphid(v_entity, value::bigint) as vertex) v
    ), changed as (
        delete from "Entity"
        where id = any(array(select vertex from touched where not is_used or stored <> properties))
        returning id
    ), added as (
        -- Reading `changed` makes it run first, as the primary key that AGE 1.8 gives the table demands.
        insert into "Entity" select vertex, properties from touched
        where is_used and (stored is null or vertex in (select id from changed))
    )
    select array(select key from touched where not is_used) into v_unused;
    delete from ledger_data.vertices
    where tenant_id = a.tenant_id and audience_no = a.audience_no and label = 'Entity' and id = any(v_unused);

    with touched as materialized (
        select key, vertex, vertex = any(array(select end_id from "SUPPORTED_BY" where end_id >= vertex order by 1 limit 1)) as is_used
        from jsonb_each(p_sources), lateral (select _graphid(v_source, value::bigint) as vertex) v
    ), unused as (
        delete from "Source" where id = any(array(select vertex from touched where not is_used))
    ), added as (
        insert into "Source" select vertex, agtype_in(json_build_object('id', key)::text::cstring) from touched
        where is_used and not exists (select from "Source" where id = vertex)
    )
    select array(select key from touched where not is_used) into v_unused;
    delete from ledger_data.vertices
    where tenant_id = a.tenant_id and audience_no = a.audience_no and label = 'Source' and id = any(v_unused);
end
$$;
