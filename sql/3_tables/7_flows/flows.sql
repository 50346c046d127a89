-- Instances of templates. Each keeps its own copy of its template, and its parameters with their defaults filled in,
-- so that nothing changes under it. Queue names hold no tenant, so start_flow keeps ids unique across tenants.
create table if not exists ledger_data.flows (
    tenant_id text not null,
    flow_id text not null,
    scopes text[] not null,
    template text not null,
    version integer not null,
    definition json not null,
    parameters jsonb not null,  -- of a secret, only the name of its variable
    is_running boolean not null,
    primary key (tenant_id, flow_id)
);
alter table ledger_data.flows enable row level security;
