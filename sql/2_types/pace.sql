-- How decay is moving a side's evidence, which is not rounded here.
do $$ begin
create type ledger_data.pace as (
    score float8,
    evidence float8,
    fall_per_day float8,  -- at its fastest
    quiet_days float8,  -- until the first of its claims starts to age
    is_lone boolean,  -- it rests on one claim
    makeup text  -- sides that have the same stay tied for ever
);
exception when duplicate_object then null; end $$;
