-- A job names records, or a message, by number and holds none of their text.
create table if not exists ledger_data.jobs (
    tenant_id text not null,
    queue text not null,
    job_no bigint not null default nextval('ledger_data.numbers'),
    flow_id text not null default 'default',  -- the instance whose work it is
    record_nos bigint[] storage external not null,  -- compressing them takes longer than writing them
    size integer not null,
    entry_no bigint,  -- set where this job validates all the claims that an entry appended
    audience_no bigint,  -- set where only one audience needs the work
    settings jsonb,
    created_at timestamptz not null default clock_timestamp(),
    attempts integer not null default 0,
    run_after timestamptz not null default '-infinity',
    leased_at timestamptz,  -- null unless a worker has it, until run_after
    last_error text,
    primary key (tenant_id, queue, job_no)
);
create index if not exists jobs_by_flow on ledger_data.jobs (tenant_id, queue, flow_id, job_no);
-- These jobs work from whatever is there when they run, so one for each audience or community is enough.
create unique index if not exists jobs_once
    on ledger_data.jobs (tenant_id, queue, record_nos) where queue in ('communities', 'summarise');
alter table ledger_data.jobs enable row level security;
