-- A stored side's score or, with p_belief, its belief at a world time. It is the rules' own arithmetic.
create or replace function ledger_data.faded(p_fading ledger_data.fading_claim[], p_valid_at timestamptz, p_belief boolean)
returns float8
language plpgsql immutable cost 5 as $$
declare
    c ledger_data.fading_claim := p_fading[1];
begin
    if cardinality(p_fading) = 1 then
        return ledger_data.support(array[c.witness], array[
            c.strength * ledger_data.decay(ledger_data.age_days(c.vouched_from, c.vouched_to, p_valid_at), c.half_life_days)
        ]);
    end if;
    return (
        with sides as (
            select side, array_agg(witness) as witnesses,
                array_agg(strength * ledger_data.decay(ledger_data.age_days(vouched_from, vouched_to, p_valid_at), half_life_days))
                    as strengths
            from unnest(p_fading) where p_belief or side = 0 group by side
        )
        select case when (p_fading[cardinality(p_fading)]).side = 0 or not p_belief then ledger_data.support(witnesses, strengths)
            else ledger_data.belief(
                ledger_data.evidence(witnesses, strengths),
                array(select ledger_data.evidence(witnesses, strengths) from sides where side <> 0)
            ) end
        from sides where side = 0
    );
end
$$;
