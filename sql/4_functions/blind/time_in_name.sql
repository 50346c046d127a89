-- A time as it ends a blinded name.
create or replace function ledger_data.time_in_name(p_time timestamptz) returns text
language sql stable as $$
    select to_char(p_time at time zone 'UTC', '"@"YYYYMMDD"T"HH24MISS"Z"')
$$;
