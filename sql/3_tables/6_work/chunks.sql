-- Replaced when a revision is ingested with other settings. Claims cite the revision, never a chunk.
create table if not exists ledger_data.chunks (
    tenant_id text not null,
    chunk_no bigint not null default nextval('ledger_data.numbers'),
    scopes text[] not null,
    document_id text not null,
    revision_no bigint not null,
    span_start integer not null,
    span_end integer not null,
    digest text not null,  -- of its text, followed by that of its context
    chunking jsonb not null,
    context text,  -- its speaker, its headings and its table's header, which lie outside its span
    is_miscut boolean,  -- an earlier release cut its revision across headings, so the next ingest cuts that again
    primary key (tenant_id, chunk_no),
    foreign key (tenant_id, revision_no) references ledger_data.revisions (tenant_id, record_no) on delete cascade
);
create index if not exists chunks_by_revision on ledger_data.chunks (tenant_id, revision_no, span_start);
alter table ledger_data.chunks enable row level security;
call ledger_data.show_to_readers('ledger_data.chunks');
