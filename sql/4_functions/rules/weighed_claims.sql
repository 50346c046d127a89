-- Rules 1 to 4 for each claim alone: is it live at the reading's world time, and how far has it decayed?
create or replace function ledger_data.weighed_claims(r ledger_data.reading, p_claim_nos bigint[], p_all boolean default false)
returns table (subject_id text, predicate text, fact_key uuid, claim ledger_data.weighed_claim)
language sql stable as $$
    select fact.subject_id, fact.predicate, fact.fact_key,
        (
            c.known,
            case
                when not k.stands then k.state
                when r.valid_at >= k.outdated_at then 'outdated'
                when r.valid_at < k.valid_from then 'future'
                when r.valid_at >= d.ends_at then case when (c.ending).by_rival then 'overtaken' else 'ended' end
                when r.valid_at >= d.expires_at then 'expired'
                else 'live'
            end,
            d.ends_at, (c.ending).ended_by, d.expires_at, a.age_days,
            -- least() keeps power from raising where the result would be too small to hold.
            coalesce(case when k.half_life_days is not null
                then power(0.5::float8, least(a.age_days / k.half_life_days, 200)) end, 1)
        )::ledger_data.weighed_claim
    from (
        select k.subject_id, k.predicate, case when not k.is_single then k.value_key end as fact_key,
            array_agg(k::ledger_data.known_claim) as claims,
            count(*) > 1 and bool_or(k.valid_to is null) and bool_or(k.is_single or k.valid_to is not null) as can_end
        from ledger_data.known_claims(r, p_claim_nos, p_all) k
        group by 1, 2, 3
    ) fact,
        lateral (
            select unnest(fact.claims) as known,
                unnest(case when fact.can_end then ledger_data.endings(fact.claims) end) as ending
        ) c,
        lateral (select (c.known).*) k,
        lateral (
            select coalesce(k.valid_to, (c.ending).ended_at) as ends_at,
                k.last_seen + k.ttl_days * interval '24 hours' as expires_at,
                -- A claim first observed after its own end vouches only for that end.
                least(k.start_at, k.valid_to) as vouched_from,
                coalesce(k.valid_to, greatest(k.start_at, k.last_seen)) as vouched_to
        ) d,
        lateral (
            select date_part('epoch', greatest(d.vouched_from - r.valid_at, r.valid_at - d.vouched_to, interval '0'))
                / 86400 as age_days
        ) a
$$;
