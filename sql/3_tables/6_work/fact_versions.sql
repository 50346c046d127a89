-- Disposable, like facts.
create table ledger_data.fact_versions (
    tenant_id text not null,
    audience_no bigint not null,
    version_no bigint not null,  -- the number of its first standing claim
    fact_no bigint not null,
    version_id text not null,
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_to timestamptz,
    scopes text[] not null,
    status text not null,
    confidence float8 not null,
    ttl_days float8,
    claim_nos bigint[] not null,
    claim_ids text[] not null,
    is_latest boolean not null,
    primary key (tenant_id, audience_no, version_no)
);
