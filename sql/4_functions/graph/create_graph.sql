create function ledger_data.create_graph(p_audience_no bigint) returns text
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp set client_min_messages = warning as $$
declare
    v_graph text := 'ledger_graph_' || p_audience_no;
    v_label text;
begin
    perform create_graph(v_graph);
    execute format('grant usage on schema %I to ledger_worker', v_graph);
    execute format('grant select on all tables in schema %I to ledger_worker', v_graph);
    foreach v_label in array ledger_data.vertex_labels() loop
        perform ledger_data.create_label(v_graph, v_label, 'v');
        execute format('create index %I on %I.%I (id)', '_id_' || v_label, v_graph, v_label);
        -- For `WHERE n.id = ...`.
        execute format(
            $ddl$create index %I on %I.%I using hash (agtype_access_operator(properties, '"id"'::agtype))$ddl$,
            '_key_' || v_label, v_graph, v_label
        );
    end loop;
    -- For `(:Entity {id: ...})` and `{name: ...}`.
    execute format('create index "_properties_Entity" on %I."Entity" using gin (properties)', v_graph);
    foreach v_label in array array[
        'CONTAINS', 'REFERENCES', 'HAS_VERSION', 'LATEST', 'SUPPORTED_BY', 'ABOUT', 'INVOLVES', 'MENTIONS', 'RELATED'
    ] loop
        perform ledger_data.edge_label(v_graph, v_label);
    end loop;
    return v_graph;
end
$$;
