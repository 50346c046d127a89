create table if not exists ledger_data.audiences (
    tenant_id text not null,
    audience_no bigint not null default nextval('ledger_data.numbers'),
    scopes text[] not null,
    is_declared boolean not null default false,
    is_whole boolean not null default false,  -- it holds all the tenant's scopes
    graph_name text,  -- null until AGE is installed
    primary key (tenant_id, audience_no)
);
alter table ledger_data.audiences enable row level security;
