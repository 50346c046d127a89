create table ledger_data.analysts (
    tenant_id text not null,
    role text not null,
    scopes text[] not null check (cardinality(scopes) > 0),
    primary key (tenant_id, role)
);
