-- Rule 3: an implied denial joins a side only while it is live and contrary to all of its value's live assertions.
create or replace function ledger_data.without_idle_denials(p_claims ledger_data.weighed_claim[])
returns ledger_data.weighed_claim[]
language plpgsql stable as $$
begin
    return array(
        with claims as (
            select c as claim, c.status, c.start_at, k.value_key, k.stance, k.source_id, k.observed_at, k.valid_to, a.asserts,
                -- The denial may be contrary to such an assertion although that one starts after it.
                k.valid_from is null and k.source_id = first_value(k.source_id) over (
                    partition by k.value_key order by a.asserts desc, c.start_at desc
                ) as is_undated_own
            from unnest(p_claims) c, lateral (select (c.known).*) k,
                lateral (select c.status = 'live' and not k.is_denial as asserts) a
        )
        select claim from (
            select *, bool_and(valid_to is null) filter (where asserts) over value as are_open,
                max(start_at) filter (where asserts) over value as latest_start,
                max(start_at) filter (where asserts and not is_undated_own) over value as latest_other_start
            from claims
            window value as (partition by value_key)
        ) c
        where stance <> 'implied' or status = 'live' and are_open and (
            latest_start < start_at
            or is_undated_own and latest_start < observed_at and coalesce(latest_other_start < start_at, true)
        )
    );
end
$$;
