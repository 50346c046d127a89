-- The blocking keys of entity_names. A GIN index could not stop after the first few names of a common key.
create table if not exists ledger_data.name_keys (
    tenant_id text not null,
    key bigint not null,
    name_no bigint not null,
    -- Stands for the name's scopes. Likeness is sought in one set at a time, so that hidden names neither crowd out
    -- others nor are read.
    set_key bigint not null,
    primary key (tenant_id, key, set_key, name_no)
);
alter table ledger_data.name_keys enable row level security;
comment on table ledger_data.name_keys is 'derived: names';
