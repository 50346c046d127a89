-- Each way that an entity was named, once however often. Withdrawn names stay, and reads pass over them.
create table if not exists ledger_data.entity_names (
    tenant_id text not null,
    name_no bigint not null,  -- the number of the record that brought it
    scopes text[] not null,
    entity_id text not null,
    name text not null,
    type text,
    is_extracted boolean not null,
    name_key bigint not null,
    identifier_keys bigint[] not null,
    loose_keys bigint[] not null,
    primary key (tenant_id, name_no)
);
create index if not exists entity_names_by_entity on ledger_data.entity_names (tenant_id, entity_id);
create index if not exists entity_names_by_type on ledger_data.entity_names (tenant_id, type) where type is not null;
create index if not exists entity_names_by_set on ledger_data.entity_names (tenant_id, hash_array_extended(scopes, 0))
    where hash_array_extended(scopes, 0) is not null;
alter table ledger_data.entity_names enable row level security;
comment on table ledger_data.entity_names is 'derived: names';
