create table if not exists ledger.schema_backlog (
    step integer generated always as identity primary key,
    relation text,  -- the table that it reads through, or null if there are many
    kind text not null,  -- with `name`, the object as schema_objects() lists it
    name text not null,
    statements text[] not null  -- they can be run again after a failure
);
comment on table ledger.schema_backlog is
    'What a migration left to be done without holding up writers, such as building an index. `ledger migrate` does it.';
grant select on ledger.schema_backlog to ledger_analyst, ledger_service, ledger_worker;
