-- The terms of a FactVersion that went away and came back, each with the claims that count in it. The term that the
-- world time falls in has the version's status. So has the first, if the version counts before it starts.
create or replace function ledger_data.terms_of(p_claims ledger_data.weighed_claim[], p_status text, p_valid_at timestamptz)
returns table (
    start_at timestamptz, ended_at timestamptz, status text, confidence float8, last_seen timestamptz, claim_ids text[]
)
language plpgsql stable as $$
declare
    v_starts timestamptz[] := array(select lower(unnest(range_agg(c.terms))) from unnest(p_claims) c);
    -- What the version became at each time when one of its claims was stopped.
    v_causes jsonb := (
        select jsonb_object_agg(ledger_data.sortable(lower(e.span)), e.status order by e.status = 'outdated', e.status)
        from unnest(p_claims) c, unnest(c.endings) e
        where lower(e.span) is not null
    );
begin
    return query
    select v_starts[t.n], t.ended_at,
        case
            when p_valid_at >= t.ended_at then coalesce(v_causes ->> ledger_data.sortable(t.ended_at), 'ended')
            when p_valid_at < v_starts[t.n] and t.n > 1 then 'future'
            else p_status
        end,
        t.confidence, t.last_seen, t.claim_ids
    from (
        select n, nullif(max(ends_at), 'infinity') as ended_at,
            ledger_data.support(array_agg(witness), array_agg(strength)) as confidence, max(seen) as last_seen,
            array_agg(claim_id order by place) as claim_ids
        from (
            select width_bucket(lower(term), v_starts) as n, c.ordinality as place, k.claim_id, k.witness, k.strength,
                max(coalesce(upper(term), 'infinity')) as ends_at, max(c.last_seen) as seen
            from unnest(p_claims) with ordinality c, lateral (select (c.known).*) k, unnest(c.terms) term
            group by 1, 2, 3, 4, 5
        ) parts
        group by n
    ) t;
end
$$;
