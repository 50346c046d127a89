-- What `judge_fact` and `contest` would make of a fact with one claim in one run. Most facts are such, and this is
-- inlined arithmetic.
create or replace function ledger_data.lone_side(r ledger_data.reading, k ledger_data.known_claim)
returns setof ledger_data.weighed_side
language sql stable as $$
    select array[(k, w.*, null, null)::ledger_data.weighed_claim],
        case when live.score is null then w.status else coalesce(
            ledger_data.dropped_as(k, live.support, k.reviewed, live.score), case when k.is_denial then 'upheld' else 'current' end
        ) end,
        live.claim_ids, live.support, live.score, live.score, false, live.valid_from, live.valid_to, live.last_seen,
        live.expires_at, nullif(k.qualifiers, '{}'), null::ledger_data.side_rank, null::ledger_data.side_rank
    from (select * from ledger_data.weighed(k, r.valid_at, null) offset 0) w
    left join lateral (
        select array[k.claim_id] as claim_ids, ledger_data.support(array[k.witness], array[k.strength]) as support,
            ledger_data.support(array[k.witness], array[k.strength * w.decay]) as score, t.counts_from as valid_from,
            w.ends_at as valid_to, w.last_seen, w.expires_at
        from ledger_data.timing(k) t
        where w.status = 'live'
    ) live on true
$$;
