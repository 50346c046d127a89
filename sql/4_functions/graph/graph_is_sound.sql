-- AGE's catalogue holds the schema's oid, which a restored dump does not keep.
create function ledger_data.graph_is_sound(p_graph text) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from ag_catalog.ag_graph g join pg_namespace n on n.oid = g.graphid
        where g.name = p_graph and n.nspname = p_graph
    );
end
$$;
