-- The levels that an operator wants a model to summarise. Kept by scopes, since audiences come and go in a rebuild.
create table if not exists ledger_data.summary_choices (
    tenant_id text not null,
    scopes text[] not null,  -- empty for all the tenant's scopes, now and to come
    levels integer[] not null,
    primary key (tenant_id, scopes)
);
alter table ledger_data.summary_choices enable row level security;
