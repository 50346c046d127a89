-- Entries that wait for their ledger time. A row shows only once its write has committed, however late.
create table if not exists ledger_data.pending (
    tenant_id text not null,
    entry_no bigint not null,
    opened_at timestamptz,  -- its ledger time will be no earlier
    primary key (tenant_id, entry_no)
);
alter table ledger_data.pending enable row level security;
