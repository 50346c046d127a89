-- The caller's point of view now, for views.
create function ledger_data.present() returns ledger_data.reading
language plpgsql stable as $$
begin
    return ledger_data.reading_for(ledger.tenant(), ledger.scopes());
end
$$;
