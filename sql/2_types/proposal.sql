-- A state that a claim should be given.
create type ledger_data.proposal as (
    claim_no bigint,
    state text,
    reason text,
    reviewed boolean
);
