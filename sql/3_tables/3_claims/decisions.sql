-- A claim is a candidate until its first decision. All are written under the tenant's `decide` lock, which
-- erasure takes too: that keeps claim_no valid, at less cost than a foreign key.
create table if not exists ledger_data.decisions (
    like ledger_data.record including all excluding comments,
    claim_no bigint not null,
    claim_id text not null,
    state text not null check (state in ('candidate', 'accepted', 'rejected', 'retracted', 'outdated')),
    reason text not null,
    decided_by text not null,
    reviewed boolean not null,  -- the state is a reviewer's verdict
    vocabulary_version text,
    -- What later publications did to the quote. Null while the document has only one. See `renewed_decision`.
    renewed_at timestamptz,
    stated_renewed_at timestamptz,
    outdated_at timestamptz,
    runs jsonb,  -- the unbroken runs of publications that make the claim: see `next_runs`
    is_reworded boolean  -- the latest publication has the quote, but in another sentence
);
create index if not exists decisions_by_claim on ledger_data.decisions (tenant_id, claim_no, entry_no, record_no);
create index if not exists decisions_reworded on ledger_data.decisions (tenant_id, claim_no) where is_reworded;
call ledger_data.guard_records('ledger_data.decisions');
