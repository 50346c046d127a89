-- What its age leaves of a claim's strength. least() keeps power from raising where that would be too small to hold.
create or replace function ledger_data.decay(p_age_days float8, p_half_life_days float8) returns float8
language sql immutable as $$
    select case when p_half_life_days is null then 1 else power(0.5::float8, least(p_age_days / p_half_life_days, 200)) end
$$;
