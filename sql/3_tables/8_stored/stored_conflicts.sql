-- The rows of ledger.conflicts.
create table if not exists ledger_data.stored_conflicts (
    tenant_id text not null,
    scopes text[] not null,
    claim_no bigint not null,
    fact_id text not null,
    subject_id text not null,
    predicate text not null,
    object_id text,
    rival_object_id text,
    rival_status text not null,
    fading ledger_data.fading_claim[],
    score float8,
    belief float8,
    rival_fading ledger_data.fading_claim[],
    rival_score float8,
    value jsonb,
    rival_value jsonb,
    subject_name text not null,
    object_name text,
    rival_object_name text,
    unit text,
    rival_unit text,
    source_ids text[] not null,
    rival_source_ids text[] not null,
    claim_ids text[],
    rival_claim_ids text[] not null,
    denial_claim_ids text[]
);
create index if not exists stored_conflicts_by_claim on ledger_data.stored_conflicts (tenant_id, claim_no);
create index if not exists stored_conflicts_by_subject on ledger_data.stored_conflicts (tenant_id, subject_id)
    where subject_id is not null;
create index if not exists stored_conflicts_by_object on ledger_data.stored_conflicts (tenant_id, object_id)
    where object_id is not null;
create index if not exists stored_conflicts_by_predicate on ledger_data.stored_conflicts (tenant_id, predicate)
    where predicate is not null;
create index if not exists stored_conflicts_by_fact on ledger_data.stored_conflicts (tenant_id, fact_id)
    where fact_id is not null;
call ledger_data.keep_stored('ledger_data.stored_conflicts');
comment on table ledger_data.stored_conflicts is 'derived: facts';
