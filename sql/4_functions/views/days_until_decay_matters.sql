-- How long a value surely keeps its status as scores move, or null for ever. In one half-life a score at most halves
-- or doubles, so it cannot meet min_score or the side that beats it sooner than this. Each visit gives a closer bound, down to an hour.
-- Where the two each rest on one ageing claim, they halve in step: the order then holds until the gap is
-- lost in rounding, and for ever if they are twins in support and age.
create or replace function ledger_data.days_until_decay_matters(
    p_status text, p_score float8, p_best_score float8, p_min_score float8, p_half_life_days float8,
    p_any_rising boolean, p_in_step boolean, p_are_twins boolean
) returns float8
language sql immutable as $$
    select case when p_half_life_days is not null then nullif(least(
        case when p_min_score > 0 and p_score is not null
                and (p_status in ('current', 'conflict', 'denied', 'future') or p_status = 'faded' and p_any_rising)
            then least(365000, greatest(
                p_half_life_days * abs(ln(greatest(p_score, 1e-9) / greatest(p_min_score, 1e-9))) / ln(2) * 0.999,
                least(1 / 24.0, p_half_life_days / 1000)
            ))
        end,
        case when p_status in ('conflict', 'denied', 'overruled')
                and (p_any_rising or greatest(p_score, p_best_score) > 0 and p_are_twins is not true)
            then least(365000, greatest(
                p_half_life_days * ln(
                    greatest(p_score - 1e-9, p_best_score - 1e-9, 1e-9) / (least(p_score, p_best_score) + 1e-9)
                ) / ln(2) / 2,
                case when p_in_step and not p_any_rising
                    then p_half_life_days * ln(greatest(p_best_score - p_score, 1e-9) / 4e-9) / ln(2) end,
                least(1 / 24.0, p_half_life_days / 1000)
            ))
        end,
        'infinity'
    ), 'infinity') end
$$;
