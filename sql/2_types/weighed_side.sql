-- One value's assertions, or its denials, at one world time. The figures are those of its live claims.
do $$ begin
create type ledger_data.weighed_side as (
    claims ledger_data.weighed_claim[],  -- foremost first: the live claim with the latest start
    status text,
    claim_ids text[],
    support float8,
    score float8,
    belief float8,
    is_contested boolean,
    valid_from timestamptz,
    valid_to timestamptz,
    last_seen timestamptz,
    expires_at timestamptz,
    qualifiers jsonb,
    rank ledger_data.side_rank,
    opponent ledger_data.side_rank  -- the side that beats it or, for the winner, the best that it beats
);
exception when duplicate_object then null; end $$;
