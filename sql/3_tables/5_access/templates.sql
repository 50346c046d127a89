-- Cypher that an operator has vetted, for callers who may choose only its parameters.
create table if not exists ledger_data.templates (
    tenant_id text not null,
    name text not null,
    description text not null,
    query text not null,
    parameters jsonb not null,
    columns text[] not null,
    primary key (tenant_id, name)
);
alter table ledger_data.templates enable row level security;
