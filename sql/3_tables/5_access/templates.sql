-- Cypher that an operator has vetted, for callers who may choose only its parameters.
create table ledger_data.templates (
    tenant_id text not null,
    name text not null,
    description text not null,
    query text not null,
    parameters jsonb not null,
    columns text[] not null,
    primary key (tenant_id, name)
);
