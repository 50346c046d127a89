-- Undoes the merge of one entity, which keeps those that were merged into it. Returns the id that it left.
create or replace function ledger_data.unmerge(p_entity_id text, p_reason text, p_actor text) returns text
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_parent text;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    perform ledger_data.require_entity(ledger_data.present(), p_entity_id);
    select id into v_parent from ledger_data.parent(v_tenant, p_entity_id);
    if not found then
        raise sqlstate 'LG001' using message = format(
            '%L is not merged into another entity. Name the one that was: see ledger.merges.', p_entity_id
        );
    end if;
    perform ledger_data.record_merge(
        ledger_data.open_entry(v_tenant, p_actor), 'unmerge', p_entity_id, v_parent, p_reason, 'review'
    );
    return v_parent;
end
$$;
call ledger_data.expose('ledger_data.unmerge', '{ledger_service}');
