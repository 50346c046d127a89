create or replace function ledger_data.combined_strength(p_witnesses text[], p_strengths float8[]) returns float8
language plpgsql immutable as $$
begin
    -- The bounds keep ln and exp from raising at a strength of 1.
    return (
        select 1 - exp(greatest(sum(ln(greatest(1 - best, 1e-40)) order by best), -90))
        from (select max(strength) as best from unnest(p_witnesses, p_strengths) c (witness, strength) group by witness) s
    );
end
$$;
