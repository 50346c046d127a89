-- What one run looks for in one lane: see `lanes`.
do $$ begin
create type ledger_data.lane_search as (
    run_no integer,
    side integer,
    first_place integer,
    last_place integer,
    bar timestamptz,
    until timestamptz,
    cause text
);
exception when duplicate_object then null; end $$;
