-- The merges of a load folder, in order. What was decided here about a pair stands, so loading again undoes nothing.
create or replace function ledger_data.restore_merges(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    -- An export may merge into an id that only hidden records name. With nothing hidden here, any id may be given.
    v_sees_all boolean := ledger_data.holds(ledger_data.all_scopes(v_tenant));
    v_from text;
    v_into text;
    v_is_apart boolean;
    v_reason text;
    v_status text;
    e ledger_data.entry;
    r ledger_data.reading;
    g record;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    e := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    for g in
        select * from jsonb_to_recordset(p_rows) m (line integer, action text, entity_id text, other_id text, reason text)
    loop
        r := ledger_data.present();
        begin
            perform ledger_data.require_entity(r, id) from unnest(array[g.entity_id, g.other_id]) id where not v_sees_all;
        exception when sqlstate 'LG002' then
            return next (g.line, g.entity_id, 'refused'::text, null::text, sqlerrm);
            continue;
        end;
        select a.id, b.id into v_from, v_into
        from ledger_data.canonical(r, g.entity_id) a, ledger_data.canonical(r, g.other_id) b;
        v_is_apart := g.other_id in (select * from ledger_data.kept_from(v_tenant, array[g.entity_id]));
        v_status := 'present';
        v_reason := null;
        if g.action = 'keep apart' and v_from = v_into then
            v_status := 'refused';
            v_reason := format('%L and %L are one entity here; unmerge one of them', g.entity_id, g.other_id);
        elsif g.action = 'keep apart' and not v_is_apart then
            v_status := 'created';
            perform ledger_data.record_merge(e, g.action, g.entity_id, g.other_id, g.reason, 'review');
        elsif g.action = 'keep apart' or v_from = v_into then
            null;
        elsif v_is_apart then
            v_reason := format('%s stays apart from %s, as was decided here', g.entity_id, g.other_id);
        elsif v_from <> g.entity_id then
            v_status := 'refused';
            v_reason := format('%L is merged into %L here; unmerge it first', g.entity_id, v_from);
        else
            v_status := 'created';
            perform ledger_data.record_merge(e, g.action, v_from, v_into, g.reason, 'review');
        end if;
        return next (g.line, g.entity_id, v_status, null::text, v_reason);
    end loop;
end
$$;
call ledger_data.expose('ledger_data.restore_merges', '{ledger_reviewer}');
