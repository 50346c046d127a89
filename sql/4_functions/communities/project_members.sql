-- Gives each of these entities an edge to its smallest community, for as long as it has a vertex.
create or replace function ledger_data.project_members(a ledger_data.audiences, p_entities jsonb) returns void
language plpgsql as $$
declare
    v_entity integer := _label_id(a.graph_name, 'Entity');
    v_community integer := _label_id(a.graph_name, 'Community');
    v_leaves jsonb := (
        select coalesce(jsonb_object_agg(m.entity_id, m.community_no), '{}') from ledger_data.community_members m
        where m.tenant_id = a.tenant_id and m.audience_no = a.audience_no
            and m.entity_id = any(array(select jsonb_object_keys(p_entities))) and (
                select is_leaf from ledger_data.communities
                where tenant_id = a.tenant_id and audience_no = a.audience_no and community_no = m.community_no
            )
    );
begin
    with wanted as materialized (
        select vertex, (
            select _graphid(v_community, (v_leaves -> key)::bigint)
            where v_leaves ? key and exists (select from "Entity" where id = vertex offset 0)
        ) as community, (
            -- A predicate may share this label.
            select end_id from (select end_id from "IN_COMMUNITY" where start_id = vertex offset 0) edges
            where end_id > _graphid(v_community, 1) and end_id < _graphid(v_community + 1, 1)
        ) as stored
        from jsonb_each(p_entities), lateral (select _graphid(v_entity, value::bigint) as vertex) v
    ), unwanted as (
        delete from "IN_COMMUNITY"
        where start_id = any(array(select vertex from wanted where stored is not null and community is distinct from stored))
            and (end_id > _graphid(v_community, 1) and end_id < _graphid(v_community + 1, 1)) is true  -- off its index
    )
    insert into "IN_COMMUNITY" (start_id, end_id)
    select vertex, community from wanted where community is not null and community is distinct from stored;
end
$$;
