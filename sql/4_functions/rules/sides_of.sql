-- Rules 3 and 4 for the sides of one fact, best first. Those that are left in the contest have no status yet.
create or replace function ledger_data.sides_of(r ledger_data.reading, p_claims ledger_data.weighed_claim[])
returns ledger_data.weighed_side[]
language plpgsql stable as $$
declare
    v_has_preferences boolean := exists (select from ledger_data.preferences where tenant_id = r.tenant_id);
    v_preferences jsonb;
begin
    if v_has_preferences then
        select jsonb_object_agg(c.claim_no, p.place) into v_preferences
        from (select (w.known).claim_no from unnest(p_claims) w where w.status = 'live' offset 0) c,
            ledger_data.preference(r, c.claim_no) p;
    end if;
    return array(
        select (
            s.claims, d.status, s.claim_ids, s.support, s.score, null, coalesce(shared.do_differ, false), s.valid_from,
            s.valid_to, s.last_seen, s.expires_at, shared.qualifiers, d.rank, null
        )::ledger_data.weighed_side
        from (
            select array_agg(c order by is_live desc, k.stands desc, c.start_at desc, k.strength desc,
                    k.claim_id collate "C") as claims,
                array_agg(k.claim_id order by c.start_at desc, k.strength desc, k.claim_id collate "C")
                    filter (where is_live) as claim_ids,
                ledger_data.support(
                    array_agg(k.witness) filter (where is_live), array_agg(k.strength) filter (where is_live)
                ) as support,
                ledger_data.support(
                    array_agg(k.witness) filter (where is_live), array_agg(k.strength * c.decay) filter (where is_live)
                ) as score,
                ledger_data.evidence(
                    array_agg(k.witness) filter (where is_live), array_agg(k.strength * c.decay) filter (where is_live)
                ) as evidence,
                bool_or(k.reviewed) filter (where is_live) as is_reviewed,
                bool_or(k.qualifiers is not null and k.stance <> 'implied') filter (where is_live) as has_qualifiers,
                max((v_preferences -> k.claim_no::text)::numeric) filter (where is_live and k.stance <> 'implied')
                    as preference,
                min(c.start_at) filter (where is_live) as first_start,
                min(greatest(t.stated_start - r.valid_at, r.valid_at - t.stated_start)) filter (where is_live)
                    as start_distance,
                max(t.stated_seen) filter (where is_live) as stated_seen,
                min(coalesce(t.counts_from, '-infinity')) filter (where is_live) as valid_from,
                max(coalesce(c.ends_at, 'infinity')) filter (where is_live) as valid_to,
                max(c.last_seen) filter (where is_live) as last_seen,
                max(coalesce(c.expires_at, 'infinity')) filter (where is_live) as expires_at
            from unnest(p_claims) c, lateral (select (c.known).*, c.status = 'live' as is_live) k,
                ledger_data.timing(c.known) t
            group by k.value_key, k.is_denial
            offset 0
        ) s
        left join ledger_data.shared_qualifiers(case when s.has_qualifiers then s.claims end) shared on true,
            lateral (select (s.claims[1]).known offset 0) foremost,
            lateral (select (foremost.known).*) k,
            lateral (
                select case when s.claim_ids is null then (s.claims[1]).status
                        else ledger_data.dropped_as(foremost.known, s.support, s.is_reviewed, s.score) end as status,
                    (
                        -s.preference, s.first_start > r.valid_at, -s.evidence, s.start_distance, r.valid_at - s.stated_seen,
                        k.is_denial, coalesce(k.object_id, k.value #>> '{}'), coalesce(jsonb_typeof(k.value), 'an entity'),
                        coalesce(k.unit, '')
                    )::ledger_data.side_rank as rank
            ) d
        order by d.rank
    );
end
$$;
