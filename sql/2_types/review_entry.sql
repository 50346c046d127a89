-- Why a claim is in the review queue, and where.
do $$ begin
create type ledger_data.review_entry as (
    claim_no bigint,
    waits_for text,
    place bigint,  -- among the sides of its contest or, for any other claim, in the order of recording
    fact_id text,  -- this and the rest are only for a contest
    belief float8,
    status text,
    reason text
);
exception when duplicate_object then null; end $$;
