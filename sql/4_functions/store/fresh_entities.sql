-- The caller's entities whose stored rows may be behind.
create or replace function ledger_data.fresh_entities() returns setof ledger_data.entity_row
language plpgsql stable parallel safe rows 1 security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading;
begin
    if not ledger_data.is_all_stored(statement_timestamp(), p_with_new => true) then
        r := ledger_data.present();
        return query select * from ledger_data.entity_rows(r, ledger_data.stale_entities(r));
    end if;
end
$$;
call ledger_data.expose('ledger_data.fresh_entities', '{ledger_analyst, ledger_service, ledger_worker}');
