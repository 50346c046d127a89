create function ledger_data.drop_graph(p_graph text) returns void
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp set client_min_messages = warning as $$
begin
    case ledger_data.graph_state(p_graph)
        when 'ready' then
            perform drop_graph(p_graph, true);
        when 'broken' then
            delete from ag_label where graph in (select graphid from ag_graph where name = p_graph);
            delete from ag_graph where name = p_graph;
        else
    end case;
    execute format('drop schema if exists %I cascade', p_graph);
end
$$;
