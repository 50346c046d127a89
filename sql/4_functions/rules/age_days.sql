-- How far a world time is from the period that a source vouches for.
create or replace function ledger_data.age_days(p_from timestamptz, p_to timestamptz, p_valid_at timestamptz) returns float8
language sql immutable as $$
    select date_part('epoch', greatest(p_from - p_valid_at, p_valid_at - p_to, interval '0')) / 86400
$$;
