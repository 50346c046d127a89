-- One vector for each chunk and model.
create table if not exists ledger_data.passage_vectors (
    tenant_id text not null,
    chunk_no bigint not null,
    model text not null,
    scopes text[] not null,
    digest text not null,  -- of the document's id and what was embedded, so that a later revision can reuse it
    embedding halfvec not null,
    primary key (tenant_id, chunk_no, model),
    foreign key (tenant_id, chunk_no) references ledger_data.chunks on delete cascade
);
create index if not exists passage_vectors_by_digest on ledger_data.passage_vectors (tenant_id, digest);
create index if not exists passage_vectors_by_set on ledger_data.passage_vectors (tenant_id, model, hash_array_extended(scopes, 0), chunk_no)
    where hash_array_extended(scopes, 0) is not null;
alter table ledger_data.passage_vectors alter column embedding set statistics 0;
alter table ledger_data.passage_vectors enable row level security;
comment on table ledger_data.passage_vectors is 'derived: vectors';
