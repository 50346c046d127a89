-- How far a world time is from the period that a source vouches for, and what that leaves of the claim's strength.
create or replace function ledger_data.ageing(k ledger_data.known_claim, p_valid_at timestamptz)
returns table (age_days float8, decay float8)
language sql immutable as $$
    -- least() keeps power from raising where the result would be too small to hold.
    select a.age_days, case when k.half_life_days is null then 1
        else power(0.5::float8, least(a.age_days / k.half_life_days, 200)) end
    from ledger_data.timing(k) t, lateral (
        -- An implied denial, like a claim first observed after its own end, vouches only for that end.
        select date_part('epoch', greatest(
            least(t.start_at, k.valid_to) - p_valid_at,
            p_valid_at - coalesce(k.valid_to, greatest(t.start_at, t.last_seen)),
            interval '0'
        )) / 86400 as age_days
    ) a
$$;
