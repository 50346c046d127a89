-- A FactVersion faded, was overtaken, expired or came back, as a worker saw it for the audience in `scopes`.
create table if not exists ledger_data.transitions (
    like ledger_data.record including all excluding comments,
    version_id text not null,
    claim_no bigint not null,  -- one of the version's claims, with which this row is erased
    status text not null,
    seen_at timestamptz not null
);
create index if not exists transitions_by_version
    on ledger_data.transitions (tenant_id, version_id, entry_no, record_no);
create index if not exists transitions_by_claim on ledger_data.transitions (tenant_id, claim_no);
call ledger_data.guard_records('ledger_data.transitions');
