-- How the scores of decaying facts run over world time: the rules themselves, asked at each of some times.
-- An object from fact_id and value_key to a list of [time, score]. Facts with few claims come first.
create or replace function ledger_data.report_curves(r ledger_data.reading, p_claim_nos bigint[], p_limits jsonb) returns jsonb
language plpgsql stable as $$
declare
    -- In half-lives from where a claim starts to decay, and closest where the curve bends most.
    c_steps constant float8[] := '{0.2, 0.4, 0.7, 1, 1.4, 1.9, 2.5, 3.2, 4, 5, 7, 10}';
    c_most_steps constant integer := 60;  -- for one fact
    v_decaying bigint[];
begin
    if not exists (
        select from ledger_data.predicates
        where tenant_id = r.tenant_id and vocabulary_no = r.vocabulary_no and half_life_days is not null
    ) then
        return '{}';
    end if;
    v_decaying := array(
        select claim_no from ledger_data.known_claims(r, p_claim_nos) where stands and half_life_days is not null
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
            where work <= (p_limits -> 'curve_samples')::integer
        )
        select coalesce(jsonb_object_agg(key, points), '{}') from (
            select v.key, jsonb_agg(
                jsonb_build_array(ledger_data.milliseconds(sampled_at), coalesce(v.score, 0)) order by sampled_at
            ) as points
            from chosen, unnest(chosen.times) sampled_at,
                lateral (
                    select (j.fact).fact_id || j.value_key || j.is_denial as key, (j.fact).score
                    from ledger_data.judged_values((
                        r.tenant_id, r.scopes, sampled_at, r.known_at, r.min_weight, r.vocabulary_no, r.vocabulary_version,
                        r.is_open, r.merges_no, r.is_per_claim, r.replayed_ids
                    )::ledger_data.reading, chosen.claim_nos) j
                    offset 0
                ) v
            group by v.key
        ) curves
    );
end
$$;
