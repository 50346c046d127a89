create or replace view ledger.publications with (security_invoker) as
select p.tenant_id, p.document_id, v.revision, p.published_at, p.is_stated,
    (select known_at from ledger_data.seals s where s.tenant_id = p.tenant_id and s.entry_no = p.entry_no) as known_at
from ledger_data.publications p
join ledger_data.revisions v on v.tenant_id = p.tenant_id and v.record_no = p.revision_no
where p.tenant_id = (select ledger.tenant()) and ledger_data.within(p.scopes, (select ledger.scopes()));

comment on view ledger.publications is 'Each time that a document showed a revision.';
comment on column ledger.publications.is_stated is 'False where no date was given, and the time of recording stands in.';
grant select on ledger.publications to ledger_analyst, ledger_service, ledger_worker;
