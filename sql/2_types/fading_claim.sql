-- What a live claim's decay depends on, so that a stored fact's score can be worked out for the moment of a read.
do $$ begin
create type ledger_data.fading_claim as (
    strength float8,
    half_life_days float8,
    vouched_from timestamptz,
    vouched_to timestamptz,
    side bigint,  -- 0 for the fact's own claims, and a number of its own for each side that opposes them
    witness text
);
exception when duplicate_object then null; end $$;
