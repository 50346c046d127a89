create table if not exists ledger_data.events (
    like ledger_data.record including all excluding comments,
    event_id text not null,
    document_id text not null,
    revision_no bigint not null,
    type text,
    time timestamptz,  -- null if the text that it was extracted from gives none
    participants text[] not null,
    -- Only for extracted events.
    description text,
    span_start integer,
    span_end integer,
    extractor_version text,
    unique (tenant_id, event_id),
    foreign key (tenant_id, revision_no) references ledger_data.revisions (tenant_id, record_no)
);
create index if not exists events_by_document on ledger_data.events (tenant_id, document_id);
create index if not exists events_by_participant on ledger_data.events using gin (participants);
call ledger_data.guard_records('ledger_data.events');
