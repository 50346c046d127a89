-- For each fact that time can change, how long its rows are surely right, and when the workers are to visit it.
create or replace function ledger_data.span_rows(r ledger_data.reading, p_sides ledger_data.whole_side[])
returns setof ledger_data.stored_spans
language plpgsql stable as $$
begin
    return query
    with sides as (
        select s.claim_no, (s.fact).fact_id, s.value_key, s.is_denial, s.status, (s.fact).score, s.rank, s.opponent,
            cardinality(s.claims) as claims, k.min_score, k.half_life_days, t.turns_at, t.is_rising,
            case when (s.opponent).doubt is not null or s.status in ('upheld', 'future')
                then ledger_data.pace_of(s.fading, (s.fact).score, r.valid_at) end as pace
        from unnest(p_sides) s, lateral (select (s.claims[1]).known.*) k,
            lateral (
                select bool_or(c.status = 'live' and c.start_at > r.valid_at) as is_rising,
                    -- The next time at which any of the rules' comparisons with the clock turns.
                    min((select min(turn) from unnest(ledger_data.turns_of(c)) turn where turn > r.valid_at)) as turns_at
                from unnest(s.claims) c where (c.known).stands
            ) t
        -- A fact's only claim has no rank. With no date and no decay, it reads the same at any time.
        where (s.rank).is_denial is not null or k.is_denial
            or num_nonnulls(k.valid_from, k.valid_to, k.counts_from, k.outdated_at, k.ttl_days, k.half_life_days) > 0
    ), facts as (
        select min(claim_no) as claim_no, sum(claims) as claims, min(turns_at) as turns_at,
            min(half_life_days) as half_life_days, min(least(
            -- In one half-life a score at most halves or doubles.
            case when min_score > 0 and score is not null and not is_denial
                    and (status in ('current', 'conflict', 'denied', 'future') or status = 'faded' and any_rising)
                then 0.999 * half_life_days * greatest(abs(ln(greatest(score, 1e-9) / min_score)) - 1e-9 / min_score, 0) / ln(2)
            end,
            case when is_open then ledger_data.days_in_order(better, pace, half_life_days, any_rising) end,
            -- While one start comes nearer and another recedes, the gap between them closes by two days a day.
            case when is_open and any_rising and (rank).doubt = (opponent).doubt then
                abs(date_part('epoch', (rank).start_distance - (opponent).start_distance)) / 86400 / 2
            end
        )) as days
        from (
            select *, bool_or(is_rising) over (partition by fact_id) as any_rising,
                case status when 'conflict' then first_value(pace) over (partition by fact_id order by status <> 'current')
                    else first_value(pace) over (partition by fact_id, value_key order by status in ('denied', 'overruled'))
                end as better,
                -- It lost, and on grounds that time can change.
                status in ('conflict', 'denied', 'overruled')
                    and ((rank).preference, (rank).is_to_come) is not distinct from ((opponent).preference, (opponent).is_to_come)
                    as is_open
            from sides
        ) compared
        group by fact_id
    )
    select r.tenant_id, claim_no, r.valid_at, least(turns_at, r.valid_at + sure * interval '24 hours'), turns_at,
        -- The bounds close in on a change without reaching it, so a visit waits an hour, or less with a short half-life.
        r.valid_at + (sure + greatest(least(1 / 24.0, half_life_days / 1000) - sure, 0)) * interval '24 hours',
        null::bigint, null::bigint, claims >= 8
    from facts, lateral (select case when days > 365000 then 365000 else days end as sure) d;
end
$$;
