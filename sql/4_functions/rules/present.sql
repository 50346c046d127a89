-- The caller's point of view now, for views.
create or replace function ledger_data.present() returns ledger_data.reading
language plpgsql stable as $$
begin
    return ledger_data.reading_for(ledger.tenant(), ledger.scopes());
end
$$;
