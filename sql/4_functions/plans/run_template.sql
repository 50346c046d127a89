-- Runs a template on the graph of the caller's own audience. Each row comes back as an array of AGE's text.
create or replace function ledger_data.run_template(p_name text, p_arguments jsonb, p_limit integer) returns setof text[]
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_graph text := ledger_data.caller_graph();
    v_tag text := '$q' || md5(gen_random_uuid()::text) || '$';
    t ledger_data.templates;
    v_columns text;
    v_cells text;
begin
    select * into strict t from ledger_data.templates where tenant_id = r.tenant_id and name = p_name;
    -- A graph holds an entity under the id that stands for it.
    p_arguments := p_arguments || coalesce((
        select jsonb_object_agg(p.key, c.id)
        from jsonb_each_text(t.parameters) p, ledger_data.canonical(r, p_arguments ->> p.key) c
        where p.value = 'entity_id'
    ), '{}');
    select string_agg(format('c%s agtype', n), ', '), string_agg(format('agtype_out(c%s)::text', n), ', ')
    into v_columns, v_cells from generate_subscripts(t.columns, 1) n;
    set local search_path = pg_catalog, ag_catalog, pg_temp;
    set local enable_seqscan = on;
    -- AGE 1.5 writes even in a read-only transaction, so whatever the query did is rolled back. Its rows stay.
    begin
        return query execute format(
            E'select array[%s] from cypher(%L, %s%s\n%s, $1) as (%s) limit $2', v_cells, v_graph, v_tag, t.query, v_tag, v_columns
        ) using agtype_in(p_arguments::text::cstring), p_limit;
        raise sqlstate 'LG000';
    exception when sqlstate 'LG000' then
        return;
    end;
end
$$;
call ledger_data.expose('ledger_data.run_template', '{ledger_service, ledger_worker}');
