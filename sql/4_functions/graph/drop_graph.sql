-- Not with AGE's drop_graph, which fails on a graph that a restore has broken. In 1.5 it also corrupts a cache of the
-- connection, which then dies at some later statement: behind a pooler, at somebody else's.
create or replace function ledger_data.drop_graph(p_graph text) returns void
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp set client_min_messages = warning as $$
begin
    if ledger_data.graph_state(p_graph) in ('ready', 'broken') then
        delete from ag_label where graph in (select graphid from ag_graph where name = p_graph);
        delete from ag_graph where name = p_graph;
    end if;
    if exists (select from pg_namespace where nspname = p_graph) then
        -- Any change to the schema makes AGE forget that it is a graph, whose tables it would refuse to drop.
        execute format('revoke all on schema %I from ledger_worker', p_graph);
        execute format('drop schema %I cascade', p_graph);
    end if;
end
$$;
