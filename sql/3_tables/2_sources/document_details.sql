-- Apart from publications, so that correcting a title renews no claim.
create table if not exists ledger_data.document_details (
    like ledger_data.record including all excluding comments,
    document_id text not null,
    revision text not null,
    title text,
    uri text,
    metadata jsonb,
    read_from text,  -- the address of the file that `ingest` read it from, with # and the sheet of a workbook
    foreign key (tenant_id, document_id) references ledger_data.documents (tenant_id, document_id)
);
create index if not exists document_details_by_revision
    on ledger_data.document_details (tenant_id, document_id, revision, entry_no, record_no);
create index if not exists document_details_of_copies
    on ledger_data.document_details (tenant_id) where metadata ? 'graphrag_document_ids';
-- Messages in their order: see conversation_of.
create index if not exists document_details_of_messages on ledger_data.document_details (
    tenant_id, (regexp_replace(document_id, '(#|~[0-9a-f]{24}~).*', '') || '#' || left(metadata ->> 'conversation_id', 256)),
    (metadata -> 'turn_no')
) where jsonb_typeof(metadata -> 'turn_no') = 'number';
create index if not exists document_details_by_file
    on ledger_data.document_details (tenant_id, (left(coalesce(read_from, uri), 1000) collate "C"))
    where coalesce(read_from, uri) like 'file:%';
create index if not exists document_details_by_metadata
    on ledger_data.document_details using gin (metadata jsonb_path_ops) where metadata is not null;
call ledger_data.guard_records('ledger_data.document_details');
