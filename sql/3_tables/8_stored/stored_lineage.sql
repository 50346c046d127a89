-- The rows of ledger.lineage.
create table if not exists ledger_data.stored_lineage (
    tenant_id text not null,
    scopes text[] not null,
    claim_no bigint not null,
    fact_id text not null,
    subject_id text not null,
    predicate text not null,
    object_id text,
    version_id text not null,
    claim_id text not null,
    source_id text not null,
    source_document_id text not null,
    is_foremost boolean not null,
    is_contested boolean not null,
    fading ledger_data.fading_claim[],
    score float8,
    belief float8,
    confidence float8 not null,
    weight float8 not null,
    strength float8 not null,
    published_at timestamptz,
    value jsonb,
    subject_name text not null,
    object_name text,
    extractor_version text not null,
    episode_id text not null,
    event_id text,
    unit text,
    stance text not null,
    witness text not null,
    span_start integer not null,
    span_end integer not null,
    page integer,
    revision_no bigint not null,
    source_revision text not null,
    quote text  -- null where it is long, and so is read from its revision
);
create index if not exists stored_lineage_by_claim on ledger_data.stored_lineage (tenant_id, claim_no);
create index if not exists stored_lineage_by_subject on ledger_data.stored_lineage (tenant_id, subject_id)
    where subject_id is not null;
create index if not exists stored_lineage_by_object on ledger_data.stored_lineage (tenant_id, object_id)
    where object_id is not null;
create index if not exists stored_lineage_by_predicate on ledger_data.stored_lineage (tenant_id, predicate)
    where predicate is not null;
create index if not exists stored_lineage_by_fact on ledger_data.stored_lineage (tenant_id, fact_id)
    where fact_id is not null;
create index if not exists stored_lineage_by_version on ledger_data.stored_lineage (tenant_id, version_id)
    where version_id is not null;
create index if not exists stored_lineage_by_claim_id on ledger_data.stored_lineage (tenant_id, claim_id)
    where claim_id is not null;
create index if not exists stored_lineage_by_source on ledger_data.stored_lineage (tenant_id, source_id)
    where source_id is not null;
create index if not exists stored_lineage_by_document on ledger_data.stored_lineage (tenant_id, source_document_id)
    where source_document_id is not null;
call ledger_data.keep_stored('ledger_data.stored_lineage');
comment on table ledger_data.stored_lineage is 'derived: facts';
