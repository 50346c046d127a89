-- The scopes that the caller's retractions cover. Empty for one who holds all, now and to come.
create or replace function ledger_data.reach() returns text[]
language sql stable as $$
    select ledger_data.scope_set(coalesce(nullif(current_setting('ledger.scopes'), '*'), '{}')::text[])
$$;
