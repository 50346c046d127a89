-- The times at which a claim may start or stop counting, or its end may start to deny its value. Some may be null.
create or replace function ledger_data.turns_of(c ledger_data.weighed_claim) returns timestamptz[]
language sql stable as $$
    select array[c.start_at, c.ends_at, c.expires_at, (c.known).valid_to, (c.known).outdated_at]
        || case when c.endings is not null then ledger_data.bounds_of(c.terms, c.endings) end
$$;
