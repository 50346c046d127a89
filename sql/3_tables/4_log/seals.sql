-- The ledger time of each entry.
create table ledger_data.seals (
    tenant_id text not null,
    entry_no bigint not null,
    known_at timestamptz not null,
    primary key (tenant_id, entry_no)
);
