-- Row locks, not advisory ones: any login can take an advisory lock, and so could stall another tenant.
create table if not exists ledger_data.locks (
    tenant_id text not null,
    name text not null,
    primary key (tenant_id, name)
);
alter table ledger_data.locks enable row level security;
