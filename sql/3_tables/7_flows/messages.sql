-- The body of a persistent message that is not a stored record. It goes when its job does.
create table if not exists ledger_data.messages (
    tenant_id text not null,
    queue text not null,
    job_no bigint not null,
    document_ids text[] not null,  -- erasing any of these erases it
    body json,  -- null once it must not be used, while its job stays to show a failure
    primary key (tenant_id, queue, job_no),
    foreign key (tenant_id, queue, job_no) references ledger_data.jobs on delete cascade
);
create index if not exists messages_by_document on ledger_data.messages (tenant_id, queue, (document_ids[1]));
alter table ledger_data.messages enable row level security;
