-- A time as JavaScript counts it, which cannot parse every year that we can store. Null for no bound.
create or replace function ledger_data.milliseconds(p_time timestamptz) returns bigint
language sql stable as $$
    select case when isfinite(p_time) then floor(extract(epoch from p_time) * 1000)::bigint end
$$;
