-- A standing claim whose version stays in a graph as it is, while others of its fact are written again.
do $$ begin
create type ledger_data.kept_claim as (
    claim_no bigint,
    fact_no bigint
);
exception when duplicate_object then null; end $$;
