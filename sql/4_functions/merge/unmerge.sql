-- Parts an entity from the one that it was put under, as the caller sees them. It keeps the ids that were merged into
-- it. Returns the id that it left.
create or replace function ledger_data.unmerge(p_entity_id text, p_reason text, p_actor text) returns text
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_left text;
    v_merge_no bigint;
    e ledger_data.entry;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r := ledger_data.present();
    perform ledger_data.require_entity(r, p_entity_id);
    select under_id into v_left from ledger_data.replay_merges(r, r.scopes, array[p_entity_id]) where entity_id = p_entity_id;
    if v_left is null then
        raise sqlstate 'LG001' using message = format(
            '%L is not merged into another entity. Name the one that was: see ledger.merges.', p_entity_id
        );
    end if;
    e := ledger_data.open_entry(v_tenant, p_actor);
    -- Merges in several scopes may each join the two. The one that does is the latest on the way between them.
    while v_left = any(ledger_data.same_entities(r, array[p_entity_id])) loop
        with recursive replayed as materialized (
            select * from ledger_data.replay_merges(r, r.scopes, array[p_entity_id])
        ), climb as (
            select under_id, merge_no from replayed where entity_id in (p_entity_id, v_left)
            union all
            select above.under_id, above.merge_no from climb join replayed above on above.entity_id = climb.under_id
        )
        select merge_no into strict v_merge_no from climb group by 1 having count(*) = 1 order by 1 desc nulls last limit 1;
        perform ledger_data.undo_merges(e, array[v_merge_no], p_reason, 'review');
        r := ledger_data.present();
    end loop;
    return v_left;
end
$$;
call ledger_data.expose('ledger_data.unmerge', '{ledger_service}');
