-- Unlike support, this does not level off: forty sources have more of it than fourteen.
-- Most values have one claim, and for them this is inlined arithmetic.
create or replace function ledger_data.evidence(p_witnesses text[], p_strengths float8[]) returns float8
language sql immutable as $$
    select round(1e9 * case
        when cardinality(p_witnesses) > 1 then ledger_data.combined_evidence(p_witnesses, p_strengths)
        when p_strengths is not null then ledger_data.evidence_of(p_strengths[1])
    end) / 1e9
$$;
