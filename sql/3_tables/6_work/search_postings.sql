-- The keyword index. A GIN index could not start with the tenant, and holds no frequencies.
-- A row lists a term's items within one block of numbers, since a row for each would cost far more to write and to read.
create table if not exists ledger_data.search_postings (
    tenant_id text not null,
    kind text not null,
    term text collate "C" not null,
    block_no bigint not null,
    scopes_key text not null,  -- a digest, since the scopes may be too long to index
    items integer not null,
    top_frequency integer not null,
    least_length integer not null,
    scopes text[] not null,
    -- These run in step. Compressing them would take longer than writing them.
    item_nos bigint[] storage external not null,
    frequencies integer[] storage external not null,
    lengths integer[] storage external not null,
    document_nos bigint[] storage external,  -- only for passages
    primary key (tenant_id, kind, term, block_no, scopes_key)
);
alter table ledger_data.search_postings alter column item_nos set statistics 0, alter column frequencies set statistics 0,
    alter column lengths set statistics 0, alter column document_nos set statistics 0;
alter table ledger_data.search_postings enable row level security;
comment on table ledger_data.search_postings is 'derived: keywords';
