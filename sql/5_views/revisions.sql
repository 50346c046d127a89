create or replace view ledger.revisions with (security_invoker) as
select v.tenant_id, v.document_id, v.revision, convert_from(v.body, 'UTF8') collate "default" as text, v.length,
    (select min(published_at) from ledger_data.publications p
        where p.tenant_id = v.tenant_id and p.revision_no = v.record_no) as first_published_at,
    v.recorded_at, ledger_data.episode_id(v.document_id, v.revision) as episode_id
from ledger_data.revisions v
where v.tenant_id = (select ledger.tenant()) and ledger_data.within(v.scopes, (select ledger.scopes()));

comment on view ledger.revisions is 'The immutable text of each version of a document.';
comment on column ledger.revisions.revision is 'sha256: and the digest of the text''s UTF-8 bytes. Unique within a document.';
comment on column ledger.revisions.episode_id is 'Names the document and the revision together, so it is unique.';
comment on column ledger.revisions.length is 'In Unicode code points.';
grant select on ledger.revisions to ledger_analyst, ledger_service, ledger_worker;
