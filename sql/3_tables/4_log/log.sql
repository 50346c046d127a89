-- Every record, in gapless order of ledger time: the change feed and the leaves of the Merkle tree.
create table if not exists ledger_data.log (
    tenant_id text not null,
    position bigint not null,
    known_at timestamptz not null,
    record_no bigint not null,
    entry_no bigint not null,
    kind text not null,
    digest bytea not null,
    primary key (tenant_id, position)
);
alter table ledger_data.log enable row level security;
call ledger_data.keep_append_only('ledger_data.log', p_is_erasable => false);
