-- 1 - the product over sources of (1 - that source's best strength). Nine places, so that thresholds are exact.
create function ledger_data.support(p_sources text[], p_strengths float8[]) returns float8
language plpgsql immutable as $$
begin
    if p_sources is null or cardinality(p_sources) = 1 then
        return round(p_strengths[1] * 1e9) / 1e9;
    end if;
    -- The bounds keep ln and exp from raising at a strength of 1.
    return (
        select round((1 - exp(greatest(sum(ln(greatest(1 - best, 1e-40)) order by best), -90))) * 1e9) / 1e9
        from (select max(strength) as best from unnest(p_sources, p_strengths) c (source, strength) group by source) s
    );
end
$$;
