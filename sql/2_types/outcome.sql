-- What became of one row of a write.
create type ledger_data.outcome as (
    line integer,
    id text,
    status text,
    field text,
    reason text
);
