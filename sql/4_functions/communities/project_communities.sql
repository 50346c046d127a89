-- Replaces these communities' vertices, and the edges that leave them and these entities.
create or replace function ledger_data.project_communities(a ledger_data.audiences, p_community_nos bigint[], p_entity_ids text[])
returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    v_community integer;
    v_stored ledger_data.communities[] := array(
        select row(c.*)::ledger_data.communities from ledger_data.communities c
        where tenant_id = a.tenant_id and audience_no = a.audience_no and community_no = any(p_community_nos)
    );
    v_entities jsonb := (
        select jsonb_object_agg(id, vertex_no) from ledger_data.vertices
        where tenant_id = a.tenant_id and audience_no = a.audience_no and label = 'Entity' and id = any(p_entity_ids)
    );
begin
    perform set_config('search_path', format('pg_catalog, %I, ag_catalog, pg_temp', a.graph_name), true);
    v_community := _label_id(a.graph_name, 'Community');
    delete from "Community" where id = any(array(select _graphid(v_community, n) from unnest(p_community_nos) n));
    delete from "IN_COMMUNITY" where start_id = any(array(select _graphid(v_community, n) from unnest(p_community_nos) n));
    with stored as materialized (
        select _graphid(v_community, community_no) as vertex, * from unnest(v_stored)
    ), vertices as (
        insert into "Community"
        select vertex, agtype_in(json_build_object('id', community_no, 'level', level, 'size', size, 'rank', rank)::text::cstring)
        from stored
    )
    insert into "IN_COMMUNITY" (start_id, end_id)
    select vertex, _graphid(v_community, parent_no) from stored where parent_no is not null;
    perform ledger_data.project_members(a, v_entities);
end
$$;
