-- What a side ranks by. The fields are in order of weight, and in each the smaller value is the better.
do $$ begin
create type ledger_data.side_rank as (
    preference numeric,  -- minus its place among the reviewers' preferences
    is_to_come boolean,  -- none of its claims has started
    doubt float8,  -- minus its evidence
    start_distance interval,
    unseen_for interval,
    is_denial boolean,
    value_text text collate "C",
    value_type text collate "C",
    unit text collate "C"
);
exception when duplicate_object then null; end $$;
