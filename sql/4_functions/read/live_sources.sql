create or replace function ledger_data.live_sources(p_claims ledger_data.weighed_claim[]) returns text[]
language sql immutable as $$
    select array(select distinct (c.known).source_id collate "C" from unnest(p_claims) c where c.status = 'live' order by 1)
$$;
