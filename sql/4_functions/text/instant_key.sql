-- A time as text that no session setting changes.
create or replace function ledger_data.instant_key(p_time timestamptz) returns text
language sql immutable as $$
    select encode(timestamptz_send(p_time), 'hex')
$$;
