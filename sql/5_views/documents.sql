create or replace view ledger.documents with (security_invoker) as
select d.tenant_id, d.document_id, d.source_id, d.scopes as policy_scope, d.kind, t.title, t.uri, t.metadata,
    p.revision as current_revision, p.published_at,
    exists (select from ledger_data.origin_withdrawal(d.tenant_id, d.document_id)) as is_retracted, d.recorded_at
from ledger_data.documents d
left join lateral (
    select p.published_at, v.revision from ledger_data.publications p
    join ledger_data.revisions v on v.tenant_id = p.tenant_id and v.record_no = p.revision_no
    where p.tenant_id = d.tenant_id and p.document_id = d.document_id
    order by p.published_at desc, p.record_no desc limit 1
) p on true
left join ledger_data.revision_details(d.tenant_id, d.document_id, p.revision) t on true
where d.tenant_id = (select ledger.tenant()) and d.scopes <@ (select ledger.scopes());

comment on view ledger.documents is 'One row for each document, with its latest publication.';
comment on column ledger.documents.kind is 'document, or event for the payload of a program''s event.';
comment on column ledger.documents.is_retracted is 'It or its source is retracted.';
grant select on ledger.documents to ledger_analyst, ledger_service, ledger_worker;
