-- The caller's entities whose stored rows the view passes over, as the keys of an object. It names no hidden one.
create or replace function ledger_data.stale_entity_ids() returns jsonb
language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading;
    v_ids text[];
begin
    if ledger_data.is_all_stored(statement_timestamp(), p_with_new => true) then
        return '{}';
    end if;
    r := ledger_data.present();
    v_ids := ledger_data.stale_entities(r);
    return (
        select coalesce(jsonb_object_agg(entity_id, true), '{}') from ledger_data.stored_entities
        where tenant_id = r.tenant_id and entity_id = any(v_ids) and scopes <@ r.scopes
    );
end
$$;
call ledger_data.expose('ledger_data.stale_entity_ids', '{ledger_analyst, ledger_service, ledger_worker}');
