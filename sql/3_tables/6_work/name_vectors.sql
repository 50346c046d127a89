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
alter table ledger_data.name_vectors alter column embedding set statistics 0;
alter table ledger_data.name_vectors enable row level security;
comment on table ledger_data.name_vectors is 'derived: names';
