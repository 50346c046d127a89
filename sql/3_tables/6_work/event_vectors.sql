-- One vector for each statement of `event_statements`, and each model.
create table if not exists ledger_data.event_vectors (
    tenant_id text not null,
    model text not null,
    claim_no bigint not null,
    scopes text[] not null,
    embedding halfvec not null,
    primary key (tenant_id, model, claim_no)
);
create index if not exists event_vectors_by_set on ledger_data.event_vectors (tenant_id, model, hash_array_extended(scopes, 0), claim_no)
    where hash_array_extended(scopes, 0) is not null;
alter table ledger_data.event_vectors alter column embedding set statistics 0;
alter table ledger_data.event_vectors enable row level security;
comment on table ledger_data.event_vectors is 'derived: vectors';
