-- Runs a template on the graph of the caller's own audience. Each row comes back as an array of AGE's text.
create or replace function ledger_data.run_template(p_name text, p_arguments jsonb, p_limit integer) returns setof text[]
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_graph text := ledger_data.caller_graph();
    t ledger_data.templates;
begin
    select * into strict t from ledger_data.templates where tenant_id = r.tenant_id and name = p_name;
    -- A graph holds an entity under the id that stands for it.
    p_arguments := p_arguments || coalesce((
        select jsonb_object_agg(p.key, c.id)
        from jsonb_each_text(t.parameters) p, ledger_data.canonical(r, p_arguments ->> p.key) c
        where p.value = 'entity_id'
    ), '{}');
    set local enable_seqscan = on;
    return query select * from ledger_data.run_cypher(v_graph, t.query, cardinality(t.columns), p_arguments::text, p_limit);
end
$$;
call ledger_data.expose('ledger_data.run_template', '{ledger_service, ledger_worker}');
