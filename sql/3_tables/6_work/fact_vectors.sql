-- One vector for each value of a fact and set of scopes, current or not, so that search can go back in time.
create table if not exists ledger_data.fact_vectors (
    tenant_id text not null,
    model text not null,
    claim_no bigint not null,  -- the first standing claim of that value
    scopes text[] not null,
    sentence text not null,
    embedding halfvec not null,
    primary key (tenant_id, model, claim_no)
);
alter table ledger_data.fact_vectors alter column embedding set statistics 0;
alter table ledger_data.fact_vectors enable row level security;
comment on table ledger_data.fact_vectors is 'derived: vectors';
