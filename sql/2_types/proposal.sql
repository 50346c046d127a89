-- A state that a claim should be given.
do $$ begin
create type ledger_data.proposal as (
    claim_no bigint,
    state text,
    reason text,
    reviewed boolean
);
exception when duplicate_object then null; end $$;
