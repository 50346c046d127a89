-- How the scores of decaying facts run over world time: the rules themselves, asked at each of some times.
-- An object from fact_id and value_key to a list of [time, score]. Facts with few claims come first.
create or replace function ledger_data.report_curves(r ledger_data.reading, p_claim_nos bigint[], p_limits jsonb) returns jsonb
language plpgsql stable as $$
declare
    -- In half-lives from where a claim starts to decay, and closest where the curve bends most.
    c_steps constant float8[] := '{0.2, 0.4, 0.7, 1, 1.4, 1.9, 2.5, 3.2, 4, 5, 7, 10}';
    c_most_steps constant integer := 60;  -- for one fact
    v_most_work integer := p_limits -> 'curve_samples';
    v_decaying bigint[];
begin
    if not exists (
        select from ledger_data.predicates
        where tenant_id = r.tenant_id and vocabulary_no = r.vocabulary_no and half_life_days is not null
    ) then
        return '{}';
    end if;
    -- Only the rules can tell all of a fact's times, but its stated starts are among them. So most facts that are too large
    -- need not be judged.
    v_decaying := array(
        select unnest(claim_nos) from (
            select array_agg(claim_no) as claim_nos,
                sum(count(*) * greatest(count(distinct valid_from), 1)) over (order by count(*), min(claim_id collate "C")) as least_work
            from ledger_data.known_claims(r, p_claim_nos)
            where stands and half_life_days is not null
            group by subject_id, predicate, case when not is_single then value_key end
        ) running
        where least_work <= v_most_work
    );
    return (
        with facts as (
            select array_agg((w.known).claim_no) as claim_nos, array_agg(w) as claims,
                min((w.known).claim_id collate "C") as first_id
            from ledger_data.judged_values(r, v_decaying) v, unnest(v.claims) w
            where (w.known).stance <> 'implied'
            group by v.subject_id, v.predicate, v.fact_key
        ), sampled as materialized (
            select f.claim_nos, f.first_id, array(
                -- Where a score may jump or turn, and the moment before.
                select turn - lead
                from unnest(f.claims) c,
                    unnest(ledger_data.turns_of(c) || c.last_seen) turn,
                    unnest('{0, 1 millisecond}'::interval[]) lead
                where turn is not null
                union
                select r.valid_at
                union
                select to_timestamp(min(second)) from (
                    select s.second, ntile(c_most_steps) over (order by s.second) as tile
                    from unnest(f.claims) c, lateral (select (c.known).*) k, unnest(c_steps) step,
                        lateral (values
                            (k.valid_to is null, greatest(c.start_at, c.last_seen), step),
                            (k.valid_from is null, least(c.start_at, k.valid_to), -step)
                        ) side (decays, edge, half_lives),
                        lateral (
                            select date_part('epoch', side.edge) + side.half_lives * k.half_life_days * 86400 as second
                        ) s
                    where side.decays and s.second between date_part('epoch', timestamptz '0001-01-01 00:00+00')
                        and date_part('epoch', least(c.ends_at, c.expires_at, k.outdated_at, '9999-12-31 00:00+00'))
                ) steps
                group by tile
            ) as times
            from facts f
        ), chosen as (
            select * from (
                select *, sum(cardinality(claim_nos)::bigint * cardinality(times)) over (
                    order by cardinality(claim_nos), first_id
                ) as work
                from sampled
            ) running
            where work <= v_most_work
        )
        select coalesce(jsonb_object_agg(key, points), '{}') from (
            select ledger_data.fact_id(k.subject_id, k.predicate, case when not k.is_single then k.value_key end)
                    || k.value_key || k.is_denial as key,
                jsonb_agg(jsonb_build_array(ledger_data.milliseconds(sampled_at), coalesce(v.score, 0)) order by sampled_at) as points
            from (
                -- What no time changes is worked out once for each fact.
                select times, case when is_lone then ledger_data.as_run(claims[1], (claims[1]).runs -> 0) end as lone,
                    case when not is_lone then ledger_data.runs_of(claims) end as runs
                from chosen, lateral (
                    select array_agg(k::ledger_data.known_claim) as claims, count(*) = 1 and bool_and(k.runs -> 1 is null) as is_lone
                    from ledger_data.known_claims(r, chosen.claim_nos) k
                ) known
                offset 0
            ) f, unnest(f.times) sampled_at,
                lateral (
                    select (
                        r.tenant_id, r.scopes, sampled_at, r.known_at, r.min_weight, r.vocabulary_no, r.vocabulary_version,
                        r.is_open, r.merges_no, r.is_per_claim, r.replayed_ids
                    )::ledger_data.reading as reading
                    offset 0
                ) moment,
                lateral (
                    select f.lone as known, s.score from ledger_data.lone_side(moment.reading, f.lone) s where f.runs is null
                    union all
                    select (s.claims[1]).known, s.score from unnest(ledger_data.judge_runs(moment.reading, f.runs)) s
                    where f.runs is not null
                    offset 0
                ) v,
                lateral (select (v.known).*) k
            group by 1
        ) curves
    );
end
$$;
