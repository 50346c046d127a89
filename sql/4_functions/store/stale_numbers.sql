-- The caller's claims whose stored rows the views pass over.
create or replace function ledger_data.stale_numbers(p_with_new boolean) returns int8multirange
language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp as $$
begin
    if ledger_data.is_all_stored(statement_timestamp(), p_with_new) then
        return '{}';
    end if;
    return ledger_data.number_set(ledger_data.stale_claims(ledger_data.present(), p_with_new));
end
$$;
call ledger_data.expose('ledger_data.stale_numbers', '{ledger_analyst, ledger_service, ledger_worker}');
