-- Whether an extracted claim's quote supports it, as a model judged.
create table if not exists ledger_data.support_checks (
    like ledger_data.record including all excluding comments,
    claim_no bigint not null,
    claim_id text not null,
    is_supported boolean not null,
    checker text not null,
    unique (tenant_id, claim_no),
    foreign key (tenant_id, claim_no) references ledger_data.claims (tenant_id, record_no)
);
call ledger_data.guard_records('ledger_data.support_checks');
