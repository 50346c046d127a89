-- One vector for each of entity_names and each model.
create table if not exists ledger_data.name_vectors (
    tenant_id text not null,
    model text not null,
    name_no bigint not null,
    scopes text[] not null,
    type text,
    keys bigint[] not null,
    embedding halfvec not null,
    primary key (tenant_id, model, name_no)
);
create index if not exists name_vectors_by_set on ledger_data.name_vectors (tenant_id, model, hash_array_extended(scopes, 0), name_no)
    where hash_array_extended(scopes, 0) is not null;
alter table ledger_data.name_vectors alter column embedding set statistics 0;
alter table ledger_data.name_vectors enable row level security;
comment on table ledger_data.name_vectors is 'derived: names';
