-- When a claim stops counting, for whichever cause comes first. Null if none is in sight.
create or replace function ledger_data.stops_at(p_ends_at timestamptz, p_expires_at timestamptz, p_outdated_at timestamptz)
returns timestamptz
language sql stable as $$
    select least(p_ends_at, p_outdated_at, case when p_expires_at < '9999-12-31 00:00+00' then p_expires_at end)
$$;
