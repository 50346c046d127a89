-- The FactVersions of one judged side. Each is described by its standing claims or, with none, by the others.
create or replace function ledger_data.versions_of(p_claims ledger_data.weighed_claim[], p_side_status text)
returns table (
    version_id text, valid_from timestamptz, valid_to timestamptz, scopes text[], stands boolean, status text,
    start_at timestamptz, ended_at timestamptz, confidence float8, ttl_days float8, last_seen timestamptz,
    claim_nos bigint[], claim_ids text[], entry_nos bigint[], claims ledger_data.weighed_claim[], terms tstzmultirange
)
language sql stable as $$
    -- Most values have one claim. The same row as below then needs no window and no sorts.
    select ledger_data.version_id(c.known), k.valid_from, k.valid_to, k.scopes, k.stands,
        case when c.status = 'live' then p_side_status else c.status end, c.start_at, c.ends_at,
        ledger_data.support(array[k.witness], array[k.strength]), k.ttl_days, c.last_seen, array[k.claim_no],
        array[k.claim_id], array[k.entry_no], p_claims, c.terms
    from unnest(p_claims) c, lateral (select (c.known).*) k
    where cardinality(p_claims) = 1 and k.stance <> 'implied'
    union all
    select min(ledger_data.version_id(c.known)), k.valid_from, k.valid_to, k.scopes, bool_or(k.stands),
        case when bool_or(c.status = 'live') then p_side_status else (array_agg(c.status order by w.place))[1] end,
        max(c.start_at) filter (where w.describes),
        nullif(max(coalesce(c.ends_at, 'infinity')) filter (where w.describes), 'infinity'),
        ledger_data.support(
            array_agg(k.witness) filter (where w.describes), array_agg(k.strength) filter (where w.describes)
        ),
        nullif(max(coalesce(k.ttl_days, 'infinity')) filter (where w.describes), 'infinity'),
        max(c.last_seen) filter (where w.describes),
        array_agg(k.claim_no order by w.place) filter (where w.describes),
        array_agg(k.claim_id order by w.place) filter (where w.describes),
        array_agg(k.entry_no), array_agg(w.claim order by w.place) filter (where w.describes),
        range_agg(c.terms) filter (where w.describes)
    from (
        select claim, place, (claim).known.stands = bool_or((claim).known.stands) over version as describes
        from (select unnest(p_claims) as claim, generate_subscripts(p_claims, 1) as place) numbered
        where (claim).known.stance <> 'implied'
        window version as (
            partition by (claim).known.valid_from, (claim).known.valid_to, (claim).known.scopes order by place
        )
    ) w,
        lateral (select (w.claim).*) c,
        lateral (select (c.known).*) k
    where cardinality(p_claims) > 1
    group by k.valid_from, k.valid_to, k.scopes
$$;
