-- The rows of ledger.facts, as the workers last judged them. See "Stored facts" in docs/architecture.md.
-- In each of these tables, `scopes` is the view that a row was judged in, and `claim_no` is one of its fact's claims.
-- The conditions on the indexes keep a lookup by another column off them, since all look alike while a table is empty.
create table if not exists ledger_data.stored_facts (
    tenant_id text not null,
    scopes text[] not null,
    claim_no bigint not null,
    fact_id text not null,
    subject_id text not null,
    predicate text not null,
    object_id text,
    fading ledger_data.fading_claim[],  -- where this is set, score and belief are worked out from it
    score float8,
    belief float8,
    is_contested boolean not null,
    value jsonb,
    subject_name text not null,
    object_name text,
    support float8 not null,
    valid_from timestamptz,
    valid_to timestamptz,
    last_seen timestamptz,
    expires_at timestamptz,
    unit text,
    claim_ids text[] not null,
    qualifiers jsonb
);
create index if not exists stored_facts_by_claim on ledger_data.stored_facts (tenant_id, claim_no);
create index if not exists stored_facts_by_object on ledger_data.stored_facts (tenant_id, object_id)
    where object_id is not null;
create index if not exists stored_facts_by_predicate on ledger_data.stored_facts (tenant_id, predicate)
    where predicate is not null;
create index if not exists stored_facts_by_fact on ledger_data.stored_facts (tenant_id, fact_id)
    where fact_id is not null;
create index if not exists stored_facts_by_subject on ledger_data.stored_facts (tenant_id, subject_id, fact_id)
    where subject_id is not null;
create index if not exists stored_facts_with_crowds on ledger_data.stored_facts (tenant_id) where cardinality(fading) > 32;
call ledger_data.keep_stored('ledger_data.stored_facts');
comment on table ledger_data.stored_facts is 'derived: facts';
