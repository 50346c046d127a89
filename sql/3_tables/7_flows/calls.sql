-- Non-persistent messages: a request, and then its response until the caller collects it. A crash empties the table.
create unlogged table if not exists ledger_data.calls (
    tenant_id text not null,
    job_no bigint not null,
    expires_at timestamptz not null,
    request json not null,
    response json,
    primary key (tenant_id, job_no)
);
alter table ledger_data.calls enable row level security;
