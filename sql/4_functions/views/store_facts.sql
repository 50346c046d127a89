-- Replaces an audience's stored facts for these claims, which must be whole facts.
-- Returns the facts that were there before, and the versions of the new ones.
create or replace function ledger_data.store_facts(
    r ledger_data.reading, p_audience_no bigint, p_claim_nos bigint[], p_seen_no bigint,
    out gone ledger_data.facts[], out versions ledger_data.projected_version[]
)
language plpgsql as $$
declare
    v_facts ledger_data.facts[];
begin
    with deleted as (
        delete from ledger_data.facts
        where tenant_id = r.tenant_id and audience_no = p_audience_no and fact_no = any(p_claim_nos)
        returning *
    )
    select array_agg(deleted::ledger_data.facts) into gone from deleted;

    with judged as materialized (
        select v.subject_id, v.predicate, v.fact_key, v.is_denial, v.status, v.fact, v.claims, v.rank, v.opponent, s.*,
            min(s.first_no) over fact as fact_no, bool_or(s.is_rising) over fact as any_rising,
            bool_or((v.opponent).score is not null) over fact as has_contest
        from ledger_data.judged_values(r, p_claim_nos) v,
            lateral (
                select min((c.known).claim_no) as first_no,
                    bool_or(c.status = 'live' and c.start_at > r.valid_at) as is_rising,
                    -- The next time at which any of the rules' comparisons with the clock turns.
                    min((select min(turn) from unnest(ledger_data.turns_of(c)) turn where turn > r.valid_at)) as turns_at,
                    -- Decay may break a tie, and starts just after this.
                    min(greatest(c.start_at, c.last_seen) + interval '1 microsecond')
                        filter (where greatest(c.start_at, c.last_seen) >= r.valid_at) as ages_at
                from unnest(v.claims) c where (c.known).stands
            ) s
        where s.first_no is not null
        window fact as (partition by v.subject_id, v.predicate, v.fact_key)
    )
    select array(
        select (
            r.tenant_id, p_audience_no, fact_no, (fact).fact_id, subject_id, predicate, fact_key is null,
            case when status = 'current' then (fact).object_id end, case when status = 'current' then (fact).value end,
            case when status = 'current' then (fact).support end, case when status = 'current' then (fact).claim_ids end,
            case when status = 'current' and (fact).object_id is not null
                then coalesce((select label from ledger_data.predicate_rules(r, j.predicate)), 'RELATED') end,
            expire_at, r.valid_at + days_to_decay * interval '24 hours', p_seen_no, status = 'current' and (fact).is_contested
        )::ledger_data.facts
        from (
            select distinct on (fact_no) fact_no, subject_id, predicate, fact_key, status, fact,
                min(least(turns_at, case when has_contest then ages_at end)) over (partition by fact_no) as expire_at,
                min(least(
                    ledger_data.days_until_decay_matters(
                        status, (fact).score, (opponent).score, case when not is_denial then (claims[1]).known.min_score end,
                        (claims[1]).known.half_life_days, any_rising,
                        (rank).fading_support + (opponent).fading_support is not null,
                        (rank).fading_support = (opponent).fading_support and (rank).age_days = (opponent).age_days
                    ),
                    -- While one start comes nearer and another recedes, the gap between them closes by two days a day.
                    case when (rank).doubt = (opponent).doubt and any_rising then greatest(
                        abs(date_part('epoch', (rank).start_distance - (opponent).start_distance)) / 86400 / 2, 1 / 24.0
                    ) end
                )) over (partition by fact_no) as days_to_decay
            from judged
            order by fact_no, status = 'current' desc
        ) j
    ), array(
        select (
            case when cardinality(v.claim_nos) = 1 then v.claim_nos[1] else (select min(n) from unnest(v.claim_nos) n) end,
            j.fact_no, v.confidence,
            row_number() over (partition by j.fact_no order by j.is_denial, v.start_at desc, v.confidence desc, v.version_id)
                = 1 and not j.is_denial,
            v.version_id, v.status, v.scopes, v.claim_nos, v.claim_ids, (j.fact).object_id, (j.fact).value, v.valid_from,
            v.valid_to, v.ttl_days, (j.fact).unit, j.is_denial
        )::ledger_data.projected_version
        from judged j, ledger_data.versions_of(j.claims, j.status) v
        where v.stands
    ) into v_facts, versions;
    insert into ledger_data.facts select * from unnest(v_facts);
end
$$;
