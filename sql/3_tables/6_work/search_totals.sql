-- The size of the keyword index, by scopes, so that a reader's scores owe nothing to hidden text.
create table if not exists ledger_data.search_totals (
    tenant_id text not null,
    kind text not null,
    scopes text[] not null,
    scopes_key text not null,  -- a digest, since the scopes may be too long to index
    items bigint not null,
    length bigint not null,
    primary key (tenant_id, kind, scopes_key)
);
alter table ledger_data.search_totals enable row level security;
comment on table ledger_data.search_totals is 'derived: keywords';
