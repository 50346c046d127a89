-- The rows of ledger.fact_versions.
create table if not exists ledger_data.stored_versions (
    tenant_id text not null,
    scopes text[] not null,
    claim_no bigint not null,
    version_id text not null,
    fact_id text not null,
    subject_id text not null,
    predicate text not null,
    object_id text,
    status text not null,
    is_denial boolean not null,
    confidence float8,
    valid_from timestamptz,
    valid_to timestamptz,
    ended_at timestamptz,
    start_at timestamptz,
    last_seen timestamptz,
    known_at timestamptz,
    ttl_days float8,
    value jsonb,
    subject_name text not null,
    object_name text,
    unit text,
    policy_scope text[] not null,
    claim_ids text[] not null,
    standing_nos bigint[]  -- the numbers of claim_ids, if those are accepted or outdated
);
create index if not exists stored_versions_by_claim on ledger_data.stored_versions (tenant_id, claim_no);
create index if not exists stored_versions_by_subject on ledger_data.stored_versions (tenant_id, subject_id)
    where subject_id is not null;
create index if not exists stored_versions_by_object on ledger_data.stored_versions (tenant_id, object_id)
    where object_id is not null;
create index if not exists stored_versions_by_predicate on ledger_data.stored_versions (tenant_id, predicate)
    where predicate is not null;
create index if not exists stored_versions_by_fact on ledger_data.stored_versions (tenant_id, fact_id)
    where fact_id is not null;
create index if not exists stored_versions_by_version on ledger_data.stored_versions (tenant_id, version_id)
    where version_id is not null;
call ledger_data.keep_stored('ledger_data.stored_versions');
comment on table ledger_data.stored_versions is 'derived: facts';
