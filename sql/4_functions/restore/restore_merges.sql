-- The merges of a load folder, in order. Loading again undoes nothing.
create or replace function ledger_data.restore_merges(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    -- An export may merge into an id that only hidden records name. With nothing hidden here, any id may be given.
    v_sees_all boolean := ledger_data.holds(ledger_data.all_scopes(v_tenant));
    v_readings ledger_data.reading[];
    v_outcomes ledger_data.outcome[];
    e ledger_data.entry;
    r ledger_data.reading;
    m ledger_data.merges;
    g record;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    e := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    for g in select line, jsonb_populate_record(null::ledger_data.merges, item) as given
        from jsonb_array_elements(p_rows) item, jsonb_to_record(item) numbered (line integer)
    loop
        m := g.given;
        r := ledger_data.present();
        begin
            perform ledger_data.require_entity(r, id) from unnest(array[m.entity_id, m.other_id]) id where not v_sees_all;
            v_readings := ledger_data.decision_readings(m.entity_id, m.other_id, m.scopes);
        exception when sqlstate 'LG002' or insufficient_privilege then
            return next (g.line, m.entity_id, 'refused'::text, null::text, sqlerrm);
            continue;
        end;
        v_outcomes := array(
            select (g.line, m.entity_id, o.status, null, o.reason)::ledger_data.outcome
            from generate_subscripts(v_readings, 1) n, ledger_data.restore_merge(e, v_readings[n], m) o
        );
        return query select * from unnest(v_outcomes) order by status = 'refused' desc, status = 'created' desc limit 1;
    end loop;
end
$$;
call ledger_data.expose('ledger_data.restore_merges', '{ledger_reviewer}');
