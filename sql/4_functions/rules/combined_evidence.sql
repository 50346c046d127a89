create or replace function ledger_data.combined_evidence(p_witnesses text[], p_strengths float8[]) returns float8
language plpgsql immutable as $$
declare
    v_sum float8 := 0;
    v_best float8;
begin
    foreach v_best in array ledger_data.best_strengths(p_witnesses, p_strengths) loop
        v_sum := v_sum + ledger_data.evidence_of(v_best);
    end loop;
    return v_sum;
end
$$;
