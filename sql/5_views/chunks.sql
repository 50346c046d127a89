create or replace view ledger.chunks with (security_invoker) as
select c.tenant_id, c.document_id, v.revision, c.span_start, c.span_end,
    width_bucket(c.span_start, v.page_starts) as page,
    ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end) as text, c.context
from ledger_data.chunks c
join ledger_data.revisions v on v.tenant_id = c.tenant_id and v.record_no = c.revision_no
where c.tenant_id = (select ledger.tenant()) and ledger_data.within(c.scopes, (select ledger.scopes()));

comment on view ledger.chunks is 'The pieces in which each revision is extracted and searched.';
comment on column ledger.chunks.context is 'The speaker, the path of headings and the table''s header that it stands under, a line for each.';
grant select on ledger.chunks to ledger_analyst, ledger_service, ledger_worker;
