-- The models for which a tenant's vectors are kept up.
create table ledger_data.embedders (
    tenant_id text not null,
    model text not null,
    primary key (tenant_id, model)
);
