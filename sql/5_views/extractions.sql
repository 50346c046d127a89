create or replace view ledger.extractions with (security_invoker) as
select tenant_id, document_id, revision, span_start, span_end, extractor_version, claims, refusals, recorded_at
from ledger_data.extractions
where tenant_id = (select ledger.tenant()) and ledger_data.within(scopes, (select ledger.scopes()));

comment on view ledger.extractions is 'Each chunk that an extractor version has read.';
comment on column ledger.extractions.refusals is 'What the model returned that could not be stored, each with its reason.';
grant select on ledger.extractions to ledger_analyst, ledger_service, ledger_worker;
