-- Brings these entities' vertices into line, in the graphs that hold a scope, after names of that scope were destroyed.
-- Such a name has no document whose retraction would have taken it out first. Needs the `graph` lock.
create or replace function ledger_data.redraw_entities(p_tenant text, p_scope text, p_entity_ids text[]) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    v_audiences ledger_data.audiences[] := array(
        select row(x.*)::ledger_data.audiences from ledger_data.audiences x where tenant_id = p_tenant and p_scope = any(scopes)
    );
    v_ids text[];
    v_vertices jsonb;
    a ledger_data.audiences;
    r ledger_data.reading;
begin
    foreach a in array v_audiences loop
        continue when ledger_data.graph_state(a.graph_name) is distinct from 'ready';
        r := ledger_data.reading_for(p_tenant, a.scopes);
        v_ids := array(select distinct unnest(ledger_data.ever_known_as(r, p_entity_ids)));
        v_vertices := ledger_data.vertex_numbers(a, 'Entity', v_ids);
        perform set_config('search_path', format('pg_catalog, %I, ag_catalog, pg_temp', a.graph_name), true);
        perform ledger_data.project_entities(r, a, v_vertices, '{}');
    end loop;
end
$$;
