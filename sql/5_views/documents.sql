create or replace view ledger.documents with (security_invoker) as
select tenant_id, document_id, source_id, scopes as policy_scope, kind, title, uri, metadata, current_revision, published_at,
    is_retracted, recorded_at, current_revision = ledger_data.empty_revision() as is_deleted
from (
    select true as is_stored, *, null::integer as padding from ledger_data.stored_documents
    union all
    select false, * from (
        select * from rows from (ledger_data.fresh_documents(), generate_series(1, ledger_data.backlog_size(false)))
        offset '0'::bigint
    ) fresh
) s
where case when is_stored then tenant_id = (select ledger.tenant()) else tenant_id is not null end and (
    not is_stored
    or (select row_security_active('ledger_data.stored_documents') and ledger_data.is_all_stored(statement_timestamp(), false, true))
    or scopes <@ (select ledger.scopes()) and document_no not in (select document_no from ledger_data.fresh_documents())
);
comment on view ledger.documents is 'One row for each document, with its latest publication.';
comment on column ledger.documents.kind is 'document, or event for the payload of a program''s event.';
comment on column ledger.documents.is_retracted is 'It or its source is retracted.';
comment on column ledger.documents.is_deleted is 'Its latest text is empty, as when its file or row is gone.';
grant select on ledger.documents to ledger_analyst, ledger_service, ledger_worker;
