-- The number of an edge label, which is made on first use.
create or replace function ledger_data.edge_label(p_graph text, p_label text) returns integer
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp as $$
declare
    v_table text := format('%I.%I', p_graph, p_label);
begin
    if to_regclass(v_table) is null then
        perform ledger_data.create_label(p_graph, p_label, 'e');
        execute format('create index %I on %s (start_id, end_id)', '_from_' || _label_id(p_graph, p_label), v_table);
        execute format('create index %I on %s (end_id)', '_to_' || _label_id(p_graph, p_label), v_table);
    end if;
    return _label_id(p_graph, p_label);
end
$$;
