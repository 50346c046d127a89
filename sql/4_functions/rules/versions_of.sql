-- The FactVersions of one judged value. Each is described by its standing claims or, with none, by the others.
create or replace function ledger_data.versions_of(p_claims ledger_data.weighed_claim[], p_value_status text)
returns table (
    version_id text, valid_from timestamptz, valid_to timestamptz, scopes text[], stands boolean, status text,
    start_at timestamptz, ended_at timestamptz, confidence float8, ttl_days float8, last_seen timestamptz,
    claim_nos bigint[], claim_ids text[], entry_nos bigint[]
)
language sql stable as $$
    -- Most values have one claim. The same row as below then needs no window and no sorts.
    select ledger_data.version_id(c.known), k.valid_from, k.valid_to, k.scopes, k.stands,
        case when c.status = 'live' then p_value_status else c.status end, k.start_at, c.ends_at,
        ledger_data.support(array[k.source_id], array[k.strength]), k.ttl_days, k.last_seen, array[k.claim_no],
        array[k.claim_id], array[k.entry_no]
    from unnest(p_claims) c, lateral (select (c.known).*) k
    where cardinality(p_claims) = 1
    union all
    select min(ledger_data.version_id(c.known)), k.valid_from, k.valid_to, k.scopes, bool_or(k.stands),
        case when bool_or(c.status = 'live') then p_value_status else (array_agg(c.status order by c.ordinality))[1] end,
        max(k.start_at) filter (where c.describes),
        nullif(max(coalesce(c.ends_at, 'infinity')) filter (where c.describes), 'infinity'),
        ledger_data.support(
            array_agg(k.source_id) filter (where c.describes), array_agg(k.strength) filter (where c.describes)
        ),
        nullif(max(coalesce(k.ttl_days, 'infinity')) filter (where c.describes), 'infinity'),
        max(k.last_seen) filter (where c.describes),
        array_agg(k.claim_no order by c.ordinality) filter (where c.describes),
        array_agg(k.claim_id order by c.ordinality) filter (where c.describes),
        array_agg(k.entry_no)
    from (
        select c.*, (c.known).stands = bool_or((c.known).stands) over version as describes
        from unnest(p_claims) with ordinality c
        window version as (
            partition by (c.known).valid_from, (c.known).valid_to, (c.known).scopes order by c.ordinality
        )
    ) c,
        lateral (select (c.known).*) k
    where cardinality(p_claims) > 1
    group by k.valid_from, k.valid_to, k.scopes
$$;
