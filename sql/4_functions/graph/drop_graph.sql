create function ledger_data.drop_graph(p_graph text) returns void
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp set client_min_messages = warning as $$
begin
    if ledger_data.has_age() then
        if ledger_data.graph_is_sound(p_graph) then
            perform drop_graph(p_graph, true);
            return;
        end if;
        delete from ag_label where graph in (select graphid from ag_graph where name = p_graph);
        delete from ag_graph where name = p_graph;
    end if;
    execute format('drop schema if exists %I cascade', p_graph);
end
$$;
