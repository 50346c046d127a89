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
-- The trees of the LSH forest, one for each of `keys`. The scopes are mixed into a key's upper half, so each set has a
-- range of its own. They are partial, so that no other query takes one for the primary key.
create index if not exists name_vectors_tree_1 on ledger_data.name_vectors (tenant_id, (keys[1] # (hash_array_extended(scopes, 0) << 32)), name_no)
    where keys[1] is not null;
create index if not exists name_vectors_tree_2 on ledger_data.name_vectors (tenant_id, (keys[2] # (hash_array_extended(scopes, 0) << 32)), name_no)
    where keys[2] is not null;
create index if not exists name_vectors_tree_3 on ledger_data.name_vectors (tenant_id, (keys[3] # (hash_array_extended(scopes, 0) << 32)), name_no)
    where keys[3] is not null;
create index if not exists name_vectors_tree_4 on ledger_data.name_vectors (tenant_id, (keys[4] # (hash_array_extended(scopes, 0) << 32)), name_no)
    where keys[4] is not null;
create index if not exists name_vectors_tree_5 on ledger_data.name_vectors (tenant_id, (keys[5] # (hash_array_extended(scopes, 0) << 32)), name_no)
    where keys[5] is not null;
create index if not exists name_vectors_tree_6 on ledger_data.name_vectors (tenant_id, (keys[6] # (hash_array_extended(scopes, 0) << 32)), name_no)
    where keys[6] is not null;
alter table ledger_data.name_vectors alter column embedding set statistics 0;
alter table ledger_data.name_vectors enable row level security;
comment on table ledger_data.name_vectors is 'derived: names';
