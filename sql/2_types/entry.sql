-- One write. Its records become known together. These are the first columns of every ledger table.
do $$ begin
create type ledger_data.entry as (
    tenant_id text,
    entry_no bigint,
    recorded_at timestamptz,
    role text,
    actor text
);
exception when duplicate_object then null; end $$;
