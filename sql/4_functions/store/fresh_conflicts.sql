-- The caller's rows that are not stored, by the rules. A query runs it once, however it is joined.
create or replace function ledger_data.fresh_conflicts() returns setof ledger_data.conflict_row
language plpgsql stable parallel safe rows 1 security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading;
begin
    if not ledger_data.is_all_stored(statement_timestamp(), p_with_new => false) then
        r := ledger_data.present();
        return query
        select f.* from ledger_data.stale_batches(r, p_with_new => false) nos,
            ledger_data.conflict_rows(r, ledger_data.judged_sides(r, nos, p_to_store => false)) f;
    end if;
end
$$;
call ledger_data.expose('ledger_data.fresh_conflicts', '{ledger_analyst, ledger_service, ledger_worker}');
