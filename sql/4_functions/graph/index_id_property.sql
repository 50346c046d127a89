-- For `WHERE n.id = ...`. The key is no agtype constant, because printing one loads AGE, and analysts may print any
-- index's definition. The planner folds the call into the constant that Cypher uses.
create or replace function ledger_data.index_id_property(p_graph text, p_label text) returns void
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp as $$
begin
    execute format(
        $ddl$create index %I on %I.%I using hash (agtype_access_operator(properties, agtype_in('"id"')))$ddl$,
        '_id_property_' || p_label, p_graph, p_label
    );
end
$$;
