-- The rows of ledger.documents.
create table if not exists ledger_data.stored_documents (like ledger_data.document_row);
create index if not exists stored_documents_by_number on ledger_data.stored_documents (tenant_id, document_no);
create index if not exists stored_documents_by_id on ledger_data.stored_documents (tenant_id, document_id)
    where document_id is not null;
create index if not exists stored_documents_by_source on ledger_data.stored_documents (tenant_id, source_id)
    where source_id is not null;
call ledger_data.keep_stored('ledger_data.stored_documents');
comment on table ledger_data.stored_documents is 'derived: facts';
