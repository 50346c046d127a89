-- What the rules would make of one row of `claims_to_weigh` under other weights, once the workers had run. p_weights maps
-- each source to [weight, witness]. With p_accept_all, claims count even if they lack support or wait for a reviewer.
-- Support is pooled whatever the windows, since a side is dropped anyway if its live claims have too little.
create or replace function ledger_data.reweighed(
    r ledger_data.reading, p_claims ledger_data.known_claim[], p_weights jsonb, p_accept_all boolean
) returns setof ledger_data.weighed_side
language plpgsql stable as $$
declare
    v_predicate text := (p_claims[1]).predicate;
    v_needs_review boolean;
    v_claims ledger_data.known_claim[];
begin
    if not p_accept_all then
        select needs_review into v_needs_review from ledger_data.predicate_rules(r, v_predicate);
    end if;
    v_claims := array(
        select jsonb_populate_record(c.known, jsonb_build_object(
            'weight', c.weight, 'witness', c.witness, 'strength', c.strength,
            'stands', p_accept_all or (c.known).reviewed or v_needs_review is not true and pool.support >= (c.known).accept_at
        ))
        from (
            select array_agg(k::ledger_data.known_claim) as claims, array_agg(w.weight) as weights,
                array_agg(w.witness) as witnesses, array_agg(s.strength) as strengths
            from unnest(p_claims) k,
                lateral (select (p_weights -> k.source_id -> 0)::float8 as weight, p_weights -> k.source_id ->> 1 as witness) w,
                lateral (select round(round(k.strength * 1e12) * w.weight) / 1e12 as strength) s
            where k.state <> 'rejected' and w.weight is not null
            group by k.value_key, k.is_denial, k.scopes
        ) side,
            lateral (select ledger_data.support(side.witnesses, side.strengths) as support offset 0) pool,
            lateral (
                select unnest(side.claims) as known, unnest(side.weights) as weight, unnest(side.witnesses) as witness,
                    unnest(side.strengths) as strength
            ) c
    );
    if cardinality(v_claims) = 1 and (v_claims[1]).runs -> 1 is null then
        return query select * from ledger_data.lone_side(r, ledger_data.as_run(v_claims[1], (v_claims[1]).runs -> 0));
    elsif v_claims <> '{}' then
        return query select * from ledger_data.contest(ledger_data.judge_fact(r, v_claims));
    end if;
end
$$;
