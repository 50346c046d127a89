-- For how long decay surely leaves two sides in their order, or null for ever. Nearer the time, this gives a closer
-- bound. p_any_rising says that some claim's period is still to come, so that it gains strength.
create or replace function ledger_data.days_in_order(
    p_better ledger_data.pace, p_worse ledger_data.pace, p_half_life_days float8, p_any_rising boolean
) returns float8
language plpgsql immutable strict as $$
declare
    v_quiet_days float8 := least(p_better.quiet_days, p_worse.quiet_days);
begin
    if p_better.makeup = p_worse.makeup then
        return null;
    elsif p_any_rising then
        -- In one half-life a score at most halves or doubles.
        return greatest(p_half_life_days * ln(greatest(p_better.score - 1e-9, 1e-9) / (p_worse.score + 1e-9)) / ln(2) / 2, 0);
    elsif p_better.evidence < 4.99e-10 then
        return null;  -- Both are rounded to nothing.
    end if;
    return v_quiet_days + greatest(
        -- The better falls at its fastest, and the worse stands still.
        (p_better.evidence - p_worse.evidence - 2e-9) / p_better.fall_per_day,
        -- Two ageing claims halve in step, until their gap is lost in rounding.
        case when p_better.is_lone and p_worse.is_lone and p_worse.quiet_days = 0 then
            p_half_life_days * ln(greatest(p_better.score - p_worse.score, 1e-9) / 4e-9) / ln(2)
        end,
        -- Neither falls to its next rounded value.
        (select 0.99 * min((evidence - (round(evidence * 1e9) - 0.5) / 1e9) / fall_per_day)
            from unnest(array[p_better, p_worse]) where evidence >= 4.99e-10),
        0
    );
end
$$;
