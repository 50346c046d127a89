-- A reviewer's refusal: the workers will never merge these two, nor others that are one with them.
create or replace function ledger_data.keep_apart(p_entity_id text, p_other_id text, p_reason text, p_actor text) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r := ledger_data.present();
    perform ledger_data.require_entity(r, id) from unnest(array[p_entity_id, p_other_id]) id;
    if p_other_id = any(ledger_data.same_entities(r, array[p_entity_id])) then
        raise sqlstate 'LG001' using message = format(
            '%L and %L are one entity. Unmerge one of them, which also keeps them apart.', p_entity_id, p_other_id
        );
    end if;
    e := ledger_data.open_entry(v_tenant, p_actor);
    foreach r in array ledger_data.decision_readings(p_entity_id, p_other_id, null) loop
        perform ledger_data.record_apart(e, r, p_entity_id, p_other_id, p_reason);
    end loop;
end
$$;
call ledger_data.expose('ledger_data.keep_apart', '{ledger_service}');
