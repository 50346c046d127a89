-- The signs of the fact and passage vectors, a bit for each dimension, in blocks of numbers.
-- Unlike a graph index, they take no time to build, and what one reader finds owes nothing to vectors hidden from them.
create table if not exists ledger_data.vector_signs (
    tenant_id text not null,
    model text not null,
    kind text not null check (kind in ('passage', 'claim')),
    block_no bigint not null,
    scopes_key text not null,  -- a digest, since the scopes may be too long to index
    items integer not null,
    scopes text[] not null,
    item_nos bigint[] storage external not null,
    signs varbit[] storage external not null,
    primary key (tenant_id, model, kind, block_no, scopes_key)
);
alter table ledger_data.vector_signs alter column item_nos set statistics 0, alter column signs set statistics 0;
alter table ledger_data.vector_signs enable row level security;
comment on table ledger_data.vector_signs is 'derived: vectors';
