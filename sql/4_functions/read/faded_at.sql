-- When the score of these live claims fell under min_score, found by halving. Null if they have not had it yet.
create or replace function ledger_data.faded_at(p_claims ledger_data.weighed_claim[], p_valid_at timestamptz) returns timestamptz
language plpgsql stable as $$
declare
    v_live ledger_data.known_claim[] := array(select known from unnest(p_claims) where status = 'live');
    v_early timestamptz := (
        select max(greatest(start_at, last_seen)) from unnest(p_claims)
        where status = 'live' and greatest(start_at, last_seen) <= p_valid_at
    );
    v_late timestamptz := p_valid_at;
    v_tried timestamptz := v_early;
begin
    while v_late - v_early > interval '1 second' loop
        if (
            select ledger_data.support(array_agg(k.witness), array_agg(k.strength * a.decay)) >= min(k.min_score)
            from unnest(v_live) k, ledger_data.vouched(k) v,
                lateral (select ledger_data.decay(ledger_data.age_days(v.vouched_from, v.vouched_to, v_tried), k.half_life_days)) a (decay)
        ) then
            v_early := v_tried;
        elsif v_tried = v_early then
            return null;
        else
            v_late := v_tried;
        end if;
        v_tried := v_early + make_interval(secs => date_part('epoch', v_late - v_early) / 2);
    end loop;
    return case when v_early is not null then v_late end;
end
$$;
