-- A stored side's score or, with p_belief, its belief at a world time. Its own claims come first, and then those of each
-- opponent in turn. It runs for each row of a view, so it makes no query. At this cost, the planner leaves it until after
-- a sort with a limit that does not need it.
create or replace function ledger_data.faded(p_fading ledger_data.fading_claim[], p_valid_at timestamptz, p_belief boolean)
returns float8
language plpgsql immutable parallel safe cost 10 as $$
declare
    v_side bigint := 0;
    v_witnesses text[];
    v_strengths float8[];
    v_evidence float8[];
    c ledger_data.fading_claim;
begin
    if cardinality(p_fading) = 1 then
        c := p_fading[1];
        return ledger_data.support(null, array[
            c.strength * ledger_data.decay(ledger_data.age_days(c.vouched_from, c.vouched_to, p_valid_at), c.half_life_days)
        ]);
    end if;
    foreach c in array p_fading loop
        if c.side <> v_side then
            exit when not p_belief;
            v_evidence := v_evidence || ledger_data.evidence(v_witnesses, v_strengths);
            v_side := c.side;
            v_witnesses := null;
            v_strengths := null;
        end if;
        v_witnesses := v_witnesses || c.witness;
        v_strengths := v_strengths
            || c.strength * ledger_data.decay(ledger_data.age_days(c.vouched_from, c.vouched_to, p_valid_at), c.half_life_days);
    end loop;
    if v_side = 0 then
        return ledger_data.support(v_witnesses, v_strengths);
    end if;
    return ledger_data.belief(v_evidence[1], v_evidence[2:] || ledger_data.evidence(v_witnesses, v_strengths));
end
$$;
