-- The rows of ledger.lineage.
create table if not exists ledger_data.stored_lineage (like ledger_data.lineage_row);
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
