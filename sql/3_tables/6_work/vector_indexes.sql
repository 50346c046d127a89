-- An HNSW index for each large set of vectors: those of one tenant, model, kind and set of scopes. Sets share none, so that
-- hidden text changes nobody's results. Each is a table of copies, which `vector_index_table` names.
create table if not exists ledger_data.vector_indexes (
    tenant_id text not null,
    kind text not null,
    model text not null,
    index_no bigint not null,
    scopes text[] not null,
    filled_to bigint not null default 0,  -- it holds the set's items up to this number, and no others
    primary key (tenant_id, kind, model, index_no)
);
alter table ledger_data.vector_indexes enable row level security;
comment on table ledger_data.vector_indexes is 'citus: stays on the coordinator';
