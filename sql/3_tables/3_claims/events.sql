create table ledger_data.events (
    like ledger_data.record including all excluding comments,
    event_id text not null,
    document_id text not null,
    revision_no bigint not null,
    type text,
    time timestamptz not null,
    participants text[] not null,
    unique (tenant_id, event_id),
    foreign key (tenant_id, revision_no) references ledger_data.revisions (tenant_id, record_no)
);
create index events_by_document on ledger_data.events (tenant_id, document_id);
