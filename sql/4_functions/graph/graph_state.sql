create or replace function ledger_data.graph_state(p_graph text) returns text
language plpgsql stable as $$
begin
    -- An administrator may have installed AGE and not let us use it. Facts must not wait for that.
    if not exists (
        select from pg_extension e join pg_class c on c.relnamespace = e.extnamespace and c.relname = 'ag_graph'
        where e.extname = 'age' and has_schema_privilege('ledger_owner', e.extnamespace, 'usage')
            and has_table_privilege('ledger_owner', c.oid, 'select')
    ) then
        return 'no AGE';
    elsif p_graph is null then
        return 'not built';
    end if;
    -- AGE's catalogue holds the schema's oid, which a restored dump does not keep.
    return case when exists (
        select from ag_catalog.ag_graph g join pg_namespace n on n.oid = g.graphid
        where g.name = p_graph::name and n.nspname = p_graph::name
    ) then 'ready' else 'broken' end;
end
$$;
