-- An extractor version has read this text of a document, in whichever revision, and need not read it again.
create table if not exists ledger_data.extractions (
    like ledger_data.record including all excluding comments,
    document_id text not null,
    chunk_digest text not null,
    extractor_version text not null,
    revision text not null,
    span_start integer not null,
    span_end integer not null,
    claims integer not null,
    refusals jsonb not null,  -- what the model returned that could not be stored, with the reasons
    unique (tenant_id, document_id, chunk_digest, extractor_version),
    foreign key (tenant_id, document_id) references ledger_data.documents (tenant_id, document_id)
);
call ledger_data.guard_records('ledger_data.extractions');
