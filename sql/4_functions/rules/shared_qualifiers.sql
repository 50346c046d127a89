-- The qualifiers of a side's live claims, less the claims that a later start has passed and the keys on which the
-- rest differ.
create or replace function ledger_data.shared_qualifiers(p_claims ledger_data.weighed_claim[])
returns table (qualifiers jsonb, do_differ boolean)
language plpgsql stable strict rows 1 as $$
begin
    return query
    with live as (
        select (c.known).qualifiers as given, c.start_at >= greatest(
            max((c.known).valid_from) over (), max(c.start_at) over (partition by (c.known).source_id)
        ) as is_latest
        from unnest(p_claims) c
        where c.status = 'live'
    ), keys as (
        select key, (array_agg(value order by value::text collate "C"))[1] as value, count(distinct value) = 1 as is_shared
        from live, jsonb_each(given) where is_latest group by key
    )
    select jsonb_object_agg(key, value) filter (where is_shared), bool_or(not is_shared) from keys;
end
$$;
