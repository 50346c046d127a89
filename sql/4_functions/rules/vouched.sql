-- The period that a claim's source vouches for. An implied denial, like a claim first observed after its own end,
-- vouches only for that end.
create or replace function ledger_data.vouched(k ledger_data.known_claim)
returns table (vouched_from timestamptz, vouched_to timestamptz)
language sql immutable as $$
    select least(t.start_at, k.valid_to), coalesce(k.valid_to, greatest(t.start_at, t.last_seen)) from ledger_data.timing(k) t
$$;
