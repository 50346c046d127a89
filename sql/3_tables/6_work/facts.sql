-- Each audience's facts as the workers last saw them. Reads never use this; graphs are made from it.
create table if not exists ledger_data.facts (
    tenant_id text not null,
    audience_no bigint not null,
    fact_no bigint not null,  -- the number of its first standing claim, which finds it even after its id changes
    fact_id text not null,
    subject_id text not null,
    predicate text not null,
    is_single boolean not null,
    object_id text,  -- this and the next four are null unless the fact has a current value
    value jsonb,
    support float8,
    claim_ids text[],
    label text,  -- of its edge in the entity graph
    expire_at timestamptz,
    decay_at timestamptz,
    seen_no bigint not null,  -- the tenant's latest decision when this was worked out
    is_contested boolean not null,
    primary key (tenant_id, audience_no, fact_no)
);
create index if not exists facts_due_to_expire on ledger_data.facts (tenant_id, expire_at) where expire_at is not null;
create index if not exists facts_due_to_decay on ledger_data.facts (tenant_id, decay_at) where decay_at is not null;
alter table ledger_data.facts enable row level security;
comment on table ledger_data.facts is 'derived: facts';
