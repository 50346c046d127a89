create or replace function ledger_data.create_label(p_graph text, p_label text, p_kind text) returns void
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp set client_min_messages = warning as $$
begin
    -- Literals, since the arguments are of type name in some versions of AGE and cstring in others.
    execute format('select ag_catalog.%I(%L, %L)', 'create_' || p_kind || 'label', p_graph, p_label);
    execute format('grant select on %I.%I to ledger_worker', p_graph, p_label);
end
$$;
