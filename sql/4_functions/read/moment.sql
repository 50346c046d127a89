-- A time in a sentence: the day alone where it is midnight in UTC.
create or replace function ledger_data.moment(p_time timestamptz) returns text
language sql stable as $$
    select replace(to_char(p_time at time zone 'UTC', 'YYYY-MM-DD HH24:MI "UTC"'), ' 00:00 UTC', '')
$$;
