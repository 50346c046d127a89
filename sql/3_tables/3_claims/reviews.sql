-- Kept apart from the decisions that they cause, since a verdict outlives a retraction of its claim.
create table ledger_data.reviews (
    like ledger_data.record including all excluding comments,
    claim_no bigint not null,
    claim_id text not null,
    verdict text not null check (verdict in ('accepted', 'rejected')),
    reason text not null,
    foreign key (tenant_id, claim_no) references ledger_data.claims (tenant_id, record_no)
);
create index reviews_by_claim on ledger_data.reviews (tenant_id, claim_no, entry_no, record_no);
