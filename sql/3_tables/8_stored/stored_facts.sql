-- The rows of ledger.facts, as the workers last judged them. See "Stored facts" in docs/architecture.md.
-- In each of these tables, `scopes` is the view that a row was judged in, and `claim_no` is one of its fact's claims.
-- The conditions on the indexes keep a lookup by another column off them, since all look alike while a table is empty.
create table if not exists ledger_data.stored_facts (like ledger_data.fact_row);
create index if not exists stored_facts_by_claim on ledger_data.stored_facts (tenant_id, claim_no);
create index if not exists stored_facts_by_object on ledger_data.stored_facts (tenant_id, object_id, predicate, claim_no)
    where object_id is not null;
create index if not exists stored_facts_by_question on ledger_data.stored_facts (tenant_id, subject_id, predicate, claim_no)
    where subject_id is not null;
create index if not exists stored_facts_by_predicate on ledger_data.stored_facts (tenant_id, predicate)
    where predicate is not null;
create index if not exists stored_facts_by_fact on ledger_data.stored_facts (tenant_id, fact_id)
    where fact_id is not null;
create index if not exists stored_facts_by_subject on ledger_data.stored_facts (tenant_id, subject_id, fact_id)
    where subject_id is not null;
create index if not exists stored_facts_with_crowds on ledger_data.stored_facts (tenant_id) where cardinality(fading) > 32;
create index if not exists stored_facts_by_belief on ledger_data.stored_facts (tenant_id, belief, fact_id)
    where is_contested and fading is null;
create index if not exists stored_facts_in_fading_contests on ledger_data.stored_facts (tenant_id)
    where is_contested and fading is not null;
call ledger_data.keep_stored('ledger_data.stored_facts');
comment on table ledger_data.stored_facts is 'derived: facts';
