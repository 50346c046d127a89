-- Dempster's rule, for a side with this evidence and its opponents. Every mass is divided by the largest, since
-- e to the evidence of a few hundred sources is too large to hold.
create or replace function ledger_data.belief(p_evidence float8, p_against float8[]) returns float8
language plpgsql immutable as $$
declare
    v_most float8 := (select max(e) from unnest(p_evidence || p_against) e);
    v_one float8 := exp(greatest(-v_most, -200));
begin
    return (
        select round(1e9 * sum(mass) filter (where n = 1) / (v_one + sum(mass order by mass))) / 1e9
        from unnest(p_evidence || p_against) with ordinality s (evidence, n),
            lateral (select exp(greatest(evidence - v_most, -200)) - v_one as mass) m
    );
end
$$;
