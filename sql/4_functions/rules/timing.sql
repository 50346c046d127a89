-- The times that the rules compare, for one run. A date is stated if a writer gave it.
create or replace function ledger_data.timing(k ledger_data.known_claim)
returns table (
    start_at timestamptz, counts_from timestamptz, counts_to timestamptz, last_seen timestamptz,
    stated_start timestamptz, stated_seen timestamptz
)
language sql immutable as $$
    select coalesce(s.given_start, k.observed_at),
        greatest(k.counts_from, s.given_start, case when k.is_denial and s.given_start is null then k.observed_at end),
        case when k.stance <> 'implied' then k.valid_to end,
        greatest(k.observed_at, k.renewed_at),
        coalesce(s.given_start, s.stated_observed),
        case when k.stance = 'began' then k.valid_from else greatest(s.stated_observed, k.stated_renewed_at) end
    from (
        select case when k.stance = 'implied' then k.valid_to else k.valid_from end as given_start,
            case when k.observed_is_stated then k.observed_at end as stated_observed
    ) s
$$;
