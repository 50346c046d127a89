create or replace view ledger.episodes with (security_invoker) as
select v.tenant_id, ledger_data.episode_id(v.document_id, v.revision) as episode_id, d.kind, d.source_id,
    v.document_id, v.revision,
    (select min(published_at) from ledger_data.publications p
        where p.tenant_id = v.tenant_id and p.revision_no = v.record_no) as published_at,
    v.recorded_at
from ledger_data.revisions v
join ledger_data.documents d on d.tenant_id = v.tenant_id and d.document_id = v.document_id
where v.tenant_id = (select ledger.tenant()) and ledger_data.within(v.scopes, (select ledger.scopes()));

comment on view ledger.episodes is 'Each thing that reached the system: a revision of a document, or an event''s payload.';
grant select on ledger.episodes to ledger_analyst, ledger_service, ledger_worker;
