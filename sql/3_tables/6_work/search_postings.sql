-- The keyword index. A GIN index could not start with the tenant, and holds no frequencies.
-- A row lists a term's items within one block of numbers, since a row for each would cost far more to write and to read.
create table if not exists ledger_data.search_postings (
    tenant_id text not null,
    kind text not null,
    term text collate "C" not null,
    block_no bigint not null,
    scopes_key bigint not null,
    scopes text[] not null,
    entries bytea storage external not null,  -- see `posting`. Compressing them would take longer than writing them.
    primary key (tenant_id, kind, term, block_no, scopes_key)
);
alter table ledger_data.search_postings alter column entries set statistics 0;
alter table ledger_data.search_postings enable row level security;
comment on table ledger_data.search_postings is 'derived: keywords';
