-- The entity graph: one edge for each current fact between entities.
create or replace function ledger_data.project_edges(
    a ledger_data.audiences, p_claim_nos bigint[], p_gone ledger_data.graph_facts[], p_entities jsonb
) returns void
language plpgsql as $$
declare
    v_entity integer := _label_id(a.graph_name, 'Entity');
    -- Above the ids that AGE gives, since a predicate may share its label with a lineage edge.
    v_base constant bigint := 2 ^ 47;
    v_stored ledger_data.graph_facts[] := array(
        select row(f.*)::ledger_data.graph_facts from ledger_data.graph_facts f
        where tenant_id = a.tenant_id and audience_no = a.audience_no and fact_no = any(p_claim_nos) and label is not null
    );
    edges record;
begin
    for edges in
        select is_new, label, array_agg(v_base + fact_no) as nos,
            array_agg(_graphid(v_entity, (p_entities -> subject_id)::bigint)) as starts,
            array_agg(_graphid(v_entity, (p_entities -> object_id)::bigint)) as ends,
            array_agg(to_json(p)::text) as properties
        from (
            select false as is_new, * from unnest(p_gone)
            union all
            select true, * from unnest(v_stored)
        ) f, lateral (select claim_ids[1] as claim_id, claim_ids, support, fact_id, predicate, is_contested) p
        where label is not null
        group by 1, 2
        order by 1, 2
    loop
        execute format(case when edges.is_new
            then 'insert into %I.%I select _graphid($1, n), s, e, agtype_in(p::cstring) from unnest($2, $3, $4, $5) u (n, s, e, p)'
            -- A range, so that the planner expects many rows from the index of ends. With `=` it may expect one, and read
            -- all the edges of a hub. Several edges may join one pair, so asking for the next in order would not do.
            else 'delete from %I.%I using unnest($2, $3, $4) u (n, s, e)'
                ' where start_id = s and end_id between e and e and id = _graphid($1, n)'
        end, a.graph_name, edges.label)
        using ledger_data.edge_label(a.graph_name, edges.label), edges.nos, edges.starts, edges.ends, edges.properties;
    end loop;
end
$$;
