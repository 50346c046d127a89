-- Rules 3 to 5: one row for each value of each fact, with its status, its score and all its claims.
-- The status is current, conflict, faded or unsupported; or, with no live claim, that of its foremost claim.
create or replace function ledger_data.judged_values(r ledger_data.reading, p_claim_nos bigint[], p_all boolean default false)
returns table (
    subject_id text, predicate text, fact_key uuid, value_key uuid, status text, fact ledger_data.fact,
    age_days float8, claims ledger_data.weighed_claim[]
)
language sql stable as $$
    select v.subject_id, v.predicate, v.fact_key, v.value_key,
        case
            when s.dropped_as is not null then s.dropped_as
            when row_number() over (
                partition by v.subject_id, v.predicate, v.fact_key
                order by s.dropped_as is null desc, v.has_started desc, v.score desc, v.age_days,
                    coalesce(k.object_id, k.value #>> '{}') collate "C", jsonb_typeof(k.value) nulls first
            ) = 1 then 'current'
            else 'conflict'
        end,
        (
            r.tenant_id, 'fact_' || ledger_data.digest(v.subject_id, v.predicate, v.fact_key::text),
            v.subject_id, v.predicate, k.object_id, k.value, nullif(v.valid_from, '-infinity'),
            nullif(v.valid_to, 'infinity'), v.score, v.support, v.claim_ids, k.qualifiers, v.last_seen,
            case when v.expires_at < '9999-12-31 00:00+00' then v.expires_at end
        )::ledger_data.fact,
        v.age_days, v.claims
    from (
        select w.subject_id, w.predicate, w.fact_key, k.value_key,
            -- Foremost first: the live claim with the latest start.
            array_agg(w.claim order by c.is_live desc, k.stands desc, k.start_at desc, k.strength desc,
                k.claim_id collate "C") as claims,
            -- With a filter, this would need a sort of its own for each value.
            nullif(array_remove(array_agg(case when c.is_live then k.claim_id end order by c.is_live desc, k.stands desc,
                k.start_at desc, k.strength desc, k.claim_id collate "C"), null), '{}') as claim_ids,
            ledger_data.support(
                array_agg(k.source_id) filter (where c.is_live), array_agg(k.strength) filter (where c.is_live)
            ) as support,
            ledger_data.support(
                array_agg(k.source_id) filter (where c.is_live),
                array_agg(k.strength * c.decay) filter (where c.is_live)
            ) as score,
            min(c.age_days) filter (where c.is_live) as age_days,
            bool_or(k.reviewed) filter (where c.is_live) as reviewed,
            bool_or(k.start_at <= r.valid_at) filter (where c.is_live) as has_started,
            min(coalesce(k.valid_from, '-infinity')) filter (where c.is_live) as valid_from,
            max(coalesce(c.ends_at, 'infinity')) filter (where c.is_live) as valid_to,
            max(k.last_seen) filter (where c.is_live) as last_seen,
            max(coalesce(c.expires_at, 'infinity')) filter (where c.is_live) as expires_at
        from (
            -- The unnest has each claim built once, not for each of its fields. `offset 0` would too, but would also
            -- keep an analyst's filter on the subject from the index.
            select subject_id, predicate, fact_key, unnest(array[claim]) as claim
            from ledger_data.weighed_claims(r, p_claim_nos, p_all)
        ) w,
            lateral (select (w.claim).*, (w.claim).status = 'live' as is_live) c,
            lateral (select (c.known).*) k
        group by 1, 2, 3, 4
    ) v,
        lateral (select (v.claims[1]).known.*) k,
        lateral (
            select case
                when v.claim_ids is null then (v.claims[1]).status
                when v.support < k.accept_at and not v.reviewed then 'unsupported'
                when v.score < k.min_score then 'faded'
            end as dropped_as
        ) s
$$;
