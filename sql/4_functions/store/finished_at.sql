-- The time at which a version's claims have all stopped counting for good, so that neither the clock nor a claim that
-- starts later can change its row. It is infinity if there is none, and if a publication dropped one of their quotes.
create or replace function ledger_data.finished_at(p_claims ledger_data.weighed_claim[]) returns table (at timestamptz)
language sql immutable as $$
    select max(case
        when (c.known).outdated_at is not null or exists (select from unnest(c.endings) where cause = 'dropped') then 'infinity'
        when (c.known).valid_to is not null then (c.known).valid_to
        when not (c.known).stands or upper_inf((c.ending).span) then greatest(c.start_at, c.ends_at)
        else 'infinity'
    end)
    from unnest(p_claims) c
$$;
