-- Every Cypher query runs here. Each row comes back as an array of AGE's text. A null limit is none.
create or replace function ledger_data.run_cypher(
    p_graph text, p_query text, p_columns integer, p_arguments text, p_limit integer
) returns setof text[]
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp as $$
declare
    -- AGE takes the query only as a dollar-quoted constant. A random tag cannot be closed from inside it.
    v_tag text := '$q' || md5(gen_random_uuid()::text) || '$';
    v_snapshot pg_snapshot := pg_current_snapshot();
    v_columns text;
    v_cells text;
begin
    -- AGE finds paths in a copy of the graph that the connection keeps, and can miss the commit of an erasure. 1.8, which
    -- has the trigger named below, can miss any. 1.5 misses one only while an older transaction is open, and it leaks
    -- memory with each copy, so its copy is kept otherwise.
    if to_regproc('age_invalidate_graph_cache') is not null or pg_snapshot_xmin(v_snapshot) <> pg_snapshot_xmax(v_snapshot) then
        perform ag_catalog.age_delete_global_graphs(null);
    end if;
    select string_agg(format('c%s agtype', n), ', '), string_agg(format('agtype_out(c%s)::text', n), ', ')
    into v_columns, v_cells from generate_series(1, p_columns) n;
    -- AGE 1.5 writes even in a read-only transaction, so whatever the query did is rolled back. Its rows stay.
    begin
        perform ag_catalog.agtype_in('1');  -- loads AGE, which must be there before the query is parsed
        return query execute format(
            E'select array[%s] from cypher(%L, %s%s\n%s, $1) as (%s) limit $2', v_cells, p_graph, v_tag, p_query, v_tag, v_columns
        ) using agtype_in(p_arguments::cstring), p_limit;
        raise sqlstate 'LG000';
    exception
        when sqlstate 'LG000' then
            return;
        when query_canceled or others then
            -- AGE would take a copy that it had only begun for the whole graph.
            perform ag_catalog.age_delete_global_graphs(null);
            raise;
    end;
end
$$;
