-- The rows of ledger.fact_versions.
create table if not exists ledger_data.stored_versions (like ledger_data.version_row);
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
create index if not exists stored_versions_that_lost on ledger_data.stored_versions (tenant_id)
    where ledger_data.has_lost(status, ended_at, valid_to);
call ledger_data.keep_stored('ledger_data.stored_versions');
comment on table ledger_data.stored_versions is 'derived: facts';
