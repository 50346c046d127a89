-- The chunks that an instance's extractor has still to read.
create table if not exists ledger_data.unread_chunks (
    tenant_id text not null,
    chunk_no bigint not null,
    flow_id text not null,
    document_id text not null,
    digest text not null,
    settings jsonb,  -- of its job
    is_queued boolean not null default true,  -- false: passed over while it was withdrawn
    shown_nos bigint[],  -- the claims whose predicates its model was shown: see `terms_in_use`
    primary key (tenant_id, chunk_no, flow_id),
    foreign key (tenant_id, chunk_no) references ledger_data.chunks on delete cascade
);
-- The condition keeps a lookup by chunk_no off this index, which looks as good while the table is empty.
create index if not exists unread_chunks_by_document
    on ledger_data.unread_chunks (tenant_id, document_id, digest) where document_id is not null;
alter table ledger_data.unread_chunks enable row level security;
