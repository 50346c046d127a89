-- The sets of scopes in use. A set may stand twice: a unique key would make one writer wait for another's commit.
create table if not exists ledger_data.scope_sets (
    tenant_id text not null,
    entry_no bigint not null,
    scopes text[] not null
);
create index if not exists scope_sets_by_tenant on ledger_data.scope_sets (tenant_id);
alter table ledger_data.scope_sets replica identity full;  -- With no key, Citus needs this to move a shard.
alter table ledger_data.scope_sets enable row level security;
