-- 1 - the product over witnesses of (1 - that witness's best strength). Nine places, so that thresholds are exact.
-- Most values have one claim, and for them this is inlined arithmetic.
create or replace function ledger_data.support(p_witnesses text[], p_strengths float8[]) returns float8
language sql immutable as $$
    select round(1e9 * case
        when cardinality(p_witnesses) > 1 then ledger_data.combined_strength(p_witnesses, p_strengths) else p_strengths[1]
    end) / 1e9
$$;
