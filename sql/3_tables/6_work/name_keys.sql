-- The blocking keys of entity_names and name_vectors. A GIN index could not start with the tenant.
create table if not exists ledger_data.name_keys (
    tenant_id text not null,
    key bigint not null,
    name_no bigint not null,
    scopes_key bigint,  -- null only after an upgrade, until the name is filed again
    primary key (tenant_id, key, name_no)
);
-- Likeness is sought in one set of scopes at a time, so that hidden names neither crowd out others nor are read.
create index if not exists name_keys_by_scopes on ledger_data.name_keys (tenant_id, scopes_key, key, name_no);
alter table ledger_data.name_keys enable row level security;
comment on table ledger_data.name_keys is 'derived: names';
