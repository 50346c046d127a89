-- Each witness's best strength. They are sorted, so that their sum is the same in whatever order the claims come.
create or replace function ledger_data.best_strengths(p_witnesses text[], p_strengths float8[]) returns float8[]
language plpgsql immutable as $$
begin
    -- One or two need no sorting, and so no query.
    if cardinality(p_witnesses) = 1 or cardinality(p_witnesses) = 2 and p_witnesses[1] <> p_witnesses[2] then
        return p_strengths;
    end if;
    return array(select max(strength) from unnest(p_witnesses, p_strengths) c (witness, strength) group by witness order by 1);
end
$$;
