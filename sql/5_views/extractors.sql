create or replace view ledger.extractors with (security_invoker) as
select tenant_id, version as extractor_version, definition ->> 'model' as model, definition, recorded_at
from ledger_data.extractors
where tenant_id = (select ledger.tenant());

comment on view ledger.extractors is 'The model, prompt and settings behind each version of our own extractor.';
grant select on ledger.extractors to ledger_analyst, ledger_service, ledger_worker;
