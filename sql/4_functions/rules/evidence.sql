-- Unlike support, this does not level off: forty sources have more of it than fourteen.
create or replace function ledger_data.evidence(p_witnesses text[], p_strengths float8[]) returns float8
language plpgsql immutable strict as $$
declare
    v_sum float8 := 0;
    v_best float8;
begin
    foreach v_best in array ledger_data.best_strengths(p_witnesses, p_strengths) loop
        v_sum := v_sum - ln(1 - least(v_best, 0.999999));
    end loop;
    return round(1e9 * v_sum) / 1e9;
end
$$;
