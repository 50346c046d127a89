-- Replaces the part of a graph that rests on these claims and other records, from graph_facts.
-- It writes AGE's label tables directly, which is a hundred times faster than MERGE. Vertices take the numbers of the
-- rows that they stand for. With the graph on the search path, the functions below name its tables in plain SQL.
create or replace function ledger_data.project_graph(
    r ledger_data.reading, a ledger_data.audiences, p_claim_nos bigint[], p_record_nos bigint[],
    p_gone ledger_data.graph_facts[], p_versions ledger_data.projected_version[], p_kept ledger_data.kept_claim[]
) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    v_claims ledger_data.claims[] := array(
        select row(c.*)::ledger_data.claims from ledger_data.claims c
        where tenant_id = a.tenant_id and record_no = any(p_claim_nos) and scopes <@ a.scopes
    );
    v_events ledger_data.events[] := array(
        select touched::ledger_data.events from (
            select * from ledger_data.events where tenant_id = a.tenant_id and record_no = any(p_record_nos)
            union
            select * from ledger_data.events
            where tenant_id = a.tenant_id
                and event_id = any(array(select event_id from unnest(v_claims) where event_id is not null))
        ) touched
        where scopes <@ a.scopes
    );
    v_mentioned text[] := array(
        select id from (
            select unnest(array[subject_id, object_id]) from unnest(v_claims)
            union select unnest(array[subject_id, object_id]) from unnest(p_gone)
            union select unnest(participants) from unnest(v_events)
            union select entity_id from ledger_data.entities where tenant_id = a.tenant_id and record_no = any(p_record_nos)
        ) mentioned (id)
        where id is not null
    );
    v_entity_ids text[] := array(select distinct unnest(ledger_data.ever_known_as(r, v_mentioned)));
    v_entities jsonb := ledger_data.vertex_numbers(a, 'Entity', v_entity_ids);
    v_sources jsonb := ledger_data.vertex_numbers(a, 'Source', array(select distinct source_id from unnest(v_claims)));
    v_standing bigint[];
begin
    perform set_config('search_path', format('pg_catalog, %I, ag_catalog, pg_temp', a.graph_name), true);
    perform ledger_data.project_edges(a, p_claim_nos, p_gone, v_entities);
    v_standing := ledger_data.project_lineage(r, a, p_claim_nos, p_versions, p_kept, v_entities, v_sources);
    perform ledger_data.project_episodes(r, a, v_claims, v_standing, v_events, v_entities);
    perform ledger_data.project_entities(r, a, v_entities, v_sources);
    perform ledger_data.project_members(a, v_entities);
end
$$;
