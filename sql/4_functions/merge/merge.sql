-- Returns the id that stands for both from now on, for the caller.
create or replace function ledger_data.merge(
    p_entity_id text, p_into_id text, p_published text[], p_reason text, p_actor text
) returns text
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_from text;
    v_into text;
    e ledger_data.entry;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r := ledger_data.present();
    perform ledger_data.require_entity(r, id) from unnest(array[p_entity_id, p_into_id]) id;
    e := ledger_data.open_entry(v_tenant, p_actor);
    foreach r in array ledger_data.decision_readings(p_entity_id, p_into_id, p_published) loop
        select a.id, b.id into v_from, v_into
        from ledger_data.canonical(r, p_entity_id) a, ledger_data.canonical(r, p_into_id) b;
        continue when v_from = v_into;
        if v_from <> p_entity_id then
            raise sqlstate 'LG001' using message = format(
                '%1$L is already merged into %2$L. Merge %2$L instead, or unmerge %1$L first.', p_entity_id, v_from
            );
        end if;
        perform ledger_data.record_merge(e, r.scopes, v_from, v_into, p_reason, 'review');
    end loop;
    r := ledger_data.present();
    return (select id from ledger_data.canonical(r, p_into_id));
end
$$;
call ledger_data.expose('ledger_data.merge', '{ledger_service}');
