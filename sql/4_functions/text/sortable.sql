-- A time as text that sorts as the time does.
create or replace function ledger_data.sortable(p_time timestamptz) returns text
language sql stable as $$
    select lpad(to_char(p_time at time zone 'UTC', 'YYYY-MM-DD HH24:MI:SS.US'), 27, '0')
$$;
