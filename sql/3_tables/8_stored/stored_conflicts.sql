-- The rows of ledger.conflicts, and one for each overruled denial, so that the review queue knows every side of a contest.
create table if not exists ledger_data.stored_conflicts (like ledger_data.conflict_row);
create index if not exists stored_conflicts_by_claim on ledger_data.stored_conflicts (tenant_id, claim_no);
create index if not exists stored_conflicts_by_subject on ledger_data.stored_conflicts (tenant_id, subject_id)
    where subject_id is not null;
create index if not exists stored_conflicts_by_object on ledger_data.stored_conflicts (tenant_id, object_id)
    where object_id is not null;
create index if not exists stored_conflicts_by_predicate on ledger_data.stored_conflicts (tenant_id, predicate)
    where predicate is not null;
create index if not exists stored_conflicts_by_fact on ledger_data.stored_conflicts (tenant_id, fact_id)
    where fact_id is not null;
create index if not exists stored_conflicts_denied on ledger_data.stored_conflicts (tenant_id) where rival_status = 'denied';
call ledger_data.keep_stored('ledger_data.stored_conflicts');
comment on table ledger_data.stored_conflicts is 'derived: facts';
