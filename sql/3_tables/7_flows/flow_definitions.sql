-- Every version of the operators' templates and parameter definitions. They serve all tenants, so they belong to none.
create table if not exists ledger_data.flow_definitions (
    tenant_id text not null default '' check (tenant_id = ''),
    kind text not null check (kind in ('template', 'parameter')),
    name text not null,
    version integer not null,
    definition json not null,  -- not jsonb, which would reorder it
    primary key (tenant_id, kind, name, version)
);
alter table ledger_data.flow_definitions enable row level security;
comment on table ledger_data.flow_definitions is 'citus: stays on the coordinator';
