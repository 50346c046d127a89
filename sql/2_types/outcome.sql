-- What became of one row of a write.
do $$ begin
create type ledger_data.outcome as (
    line integer,
    id text,
    status text,
    field text,
    reason text
);
exception when duplicate_object then null; end $$;
