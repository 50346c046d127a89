-- One run at a world time: is it live, and how far has it decayed? p_ending is what stops it then, or next.
create or replace function ledger_data.weighed(k ledger_data.known_claim, p_valid_at timestamptz, p_ending ledger_data.ending)
returns table (
    status text, start_at timestamptz, last_seen timestamptz, ends_at timestamptz, ending ledger_data.ending,
    expires_at timestamptz, age_days float8, decay float8
)
language sql stable as $$
    select
        case
            when not k.stands then k.state
            when p_ending.cause in ('restated', 'called off') then p_ending.status
            when p_valid_at >= k.outdated_at then 'outdated'
            when p_valid_at < t.counts_from then 'future'
            when p_valid_at >= d.ends_at then coalesce(p_ending.status, 'ended')
            when p_valid_at >= d.expires_at then 'expired'
            else 'live'
        end,
        t.start_at, t.last_seen, d.ends_at, p_ending, d.expires_at, d.age_days, ledger_data.decay(d.age_days, k.half_life_days)
    from ledger_data.timing(k) t, ledger_data.vouched(k) v, lateral (
        select case when lower(p_ending.span) is null then t.counts_to
                else greatest(lower(p_ending.span), t.counts_from) end as ends_at,
            t.last_seen + k.ttl_days * interval '24 hours' as expires_at,
            ledger_data.age_days(v.vouched_from, v.vouched_to, p_valid_at) as age_days
    ) d
$$;
