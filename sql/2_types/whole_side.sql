-- A row of `judged_values`, with all that its stored rows are made from.
do $$ begin
create type ledger_data.whole_side as (
    claim_no bigint,  -- that of its foremost claim
    value_key uuid,
    is_denial boolean,
    status text,
    fact ledger_data.fact,
    rank ledger_data.side_rank,
    opponent ledger_data.side_rank,
    fading ledger_data.fading_claim[],  -- null unless it decays, and is to be stored
    claims ledger_data.weighed_claim[]
);
exception when duplicate_object then null; end $$;
