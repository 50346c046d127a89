-- One write. Its records become known together. These are the first columns of every ledger table.
create type ledger_data.entry as (
    tenant_id text,
    entry_no bigint,
    recorded_at timestamptz,
    role text,
    actor text
);
