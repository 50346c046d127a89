-- The tenant and scopes that each analyst's login is bound to. They are looked up by the login alone.
create table if not exists ledger_data.analysts (
    tenant_id text not null,
    role text not null,
    scopes text[] not null check (cardinality(scopes) > 0),
    primary key (tenant_id, role)
);
alter table ledger_data.analysts enable row level security;
comment on table ledger_data.analysts is 'citus: copied to every node';
