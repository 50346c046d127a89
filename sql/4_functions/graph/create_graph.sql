create or replace function ledger_data.create_graph(p_audience_no bigint) returns text
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp set client_min_messages = warning as $$
declare
    v_graph text := 'ledger_graph_' || p_audience_no;
    v_label text;
begin
    if not has_database_privilege(current_database(), 'create') then
        raise insufficient_privilege using message =
            'ledger_owner may not make graphs in this database, as after a restore. '
            'Run `ledger migrate` as the database''s owner.';
    end if;
    -- After a restore, AGE's catalogue may hold the new schema's oid for a graph that is still broken.
    -- Each try draws another oid, so one try more than there are graphs is enough.
    for v_tries_left in reverse (select count(*) from ag_graph)..0 loop
        begin
            perform create_graph(v_graph);
            exit;
        exception when unique_violation then
            if v_tries_left = 0 then
                raise;
            end if;
        end;
    end loop;
    execute format('grant usage on schema %I to ledger_worker', v_graph);
    execute format('grant select on all tables in schema %I to ledger_worker', v_graph);
    foreach v_label in array ledger_data.vertex_labels() loop
        perform ledger_data.create_label(v_graph, v_label, 'v');
        execute format('create index %I on %I.%I (id)', '_id_' || v_label, v_graph, v_label);
        perform ledger_data.index_id_property(v_graph, v_label);
    end loop;
    -- For `(:Entity {id: ...})` and `{name: ...}`.
    execute format('create index "_properties_Entity" on %I."Entity" using gin (properties)', v_graph);
    foreach v_label in array array[
        'CONTAINS', 'REFERENCES', 'HAS_VERSION', 'LATEST', 'SUPPORTED_BY', 'ABOUT', 'INVOLVES', 'MENTIONS', 'RELATED',
        'IN_COMMUNITY'
    ] loop
        perform ledger_data.edge_label(v_graph, v_label);
    end loop;
    return v_graph;
end
$$;
