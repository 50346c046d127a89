-- The blocking keys of entity_names and name_vectors. A GIN index could not start with the tenant.
create table if not exists ledger_data.name_keys (
    tenant_id text not null,
    key bigint not null,
    name_no bigint not null,
    primary key (tenant_id, key, name_no)
);
alter table ledger_data.name_keys enable row level security;
comment on table ledger_data.name_keys is 'derived: names';
