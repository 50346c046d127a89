-- Always empty: the columns that every ledger table starts with.
create table if not exists ledger_data.record (
    tenant_id text not null,
    entry_no bigint not null,
    recorded_at timestamptz not null,
    role text not null,
    actor text,
    -- A reader must hold all of these. Empty for a record that the whole tenant shares.
    scopes text[] not null,
    -- AGE's ids have no room for more. A Citus node's own numbers, which must never be used, are all higher.
    record_no bigint not null default nextval('ledger_data.numbers') check (record_no < 140737488355328),
    -- Hashed into the log and erased with the record, so that the log cannot confirm a guess at erased text.
    salt uuid not null default gen_random_uuid(),
    primary key (tenant_id, record_no)
);
comment on table ledger_data.record is 'citus: stays on the coordinator';
call ledger_data.guard_records('ledger_data.record');
