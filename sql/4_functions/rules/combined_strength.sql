create or replace function ledger_data.combined_strength(p_witnesses text[], p_strengths float8[]) returns float8
language plpgsql immutable as $$
declare
    v_sum float8 := 0;
    v_best float8;
begin
    -- The bounds keep ln and exp from raising at a strength of 1.
    foreach v_best in array ledger_data.best_strengths(p_witnesses, p_strengths) loop
        v_sum := v_sum + ln(greatest(1 - v_best, 1e-40));
    end loop;
    return 1 - exp(greatest(v_sum, -90));
end
$$;
