-- The world times for which a fact's stored rows are right. A fact that time cannot change has no row.
create table if not exists ledger_data.stored_spans (
    tenant_id text not null,
    claim_no bigint not null,
    holds_from timestamptz not null,
    holds_until timestamptz,
    expire_at timestamptz,  -- with decay_at: when that worker is to visit. Null once its job is queued.
    decay_at timestamptz,
    seen_no bigint,  -- the tenant's latest sealed decision when all of the fact was judged
    shape bigint not null,  -- see `shape_of`
    is_long boolean not null,  -- it has enough claims for `amend_facts`
    primary key (tenant_id, claim_no)
);
create index if not exists stored_spans_by_start on ledger_data.stored_spans (tenant_id, holds_from) where holds_from is not null;
create index if not exists stored_spans_by_end on ledger_data.stored_spans (tenant_id, holds_until) where holds_until is not null;
create index if not exists stored_spans_to_expire on ledger_data.stored_spans (tenant_id, expire_at) where expire_at is not null;
create index if not exists stored_spans_to_decay on ledger_data.stored_spans (tenant_id, decay_at) where decay_at is not null;
alter table ledger_data.stored_spans enable row level security;
comment on table ledger_data.stored_spans is 'derived: facts';
