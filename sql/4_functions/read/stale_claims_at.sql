-- All the caller's claims of the facts whose stored rows do not hold at this world time.
create or replace function ledger_data.stale_claims_at(p_valid_at timestamptz) returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    return ledger_data.stale_claims(ledger_data.reading_for(ledger.tenant(), ledger.scopes(), p_valid_at), p_with_new => false);
end
$$;
call ledger_data.expose('ledger_data.stale_claims_at', '{ledger_analyst, ledger_service, ledger_worker}');
