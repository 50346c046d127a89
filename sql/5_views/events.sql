create or replace view ledger.events with (security_invoker) as
select e.tenant_id, e.event_id, ledger_data.episode_id(v.document_id, v.revision) as episode_id, e.document_id, e.type,
    e.time, e.participants, e.description, e.span_start, e.span_end,
    ledger_data.excerpt(v.body, v.marks, e.span_start, e.span_end) as quote, e.extractor_version,
    exists (select from ledger_data.origin_withdrawal(e.tenant_id, e.document_id, e.extractor_version)) as is_retracted,
    e.recorded_at
from ledger_data.events e
join ledger_data.revisions v on v.tenant_id = e.tenant_id and v.record_no = e.revision_no
where e.tenant_id = (select ledger.tenant()) and ledger_data.within(e.scopes, (select ledger.scopes()));

comment on view ledger.events is 'What happened, when and to whom. Its claims have its event_id.';
grant select on ledger.events to ledger_analyst, ledger_service, ledger_worker;
