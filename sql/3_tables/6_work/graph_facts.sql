-- The facts that each audience's graph and communities were last made from. They say which edges a change replaces.
create table if not exists ledger_data.graph_facts (
    tenant_id text not null,
    audience_no bigint not null,
    fact_no bigint not null,  -- the number of its first standing claim, which finds it even after its id changes
    fact_id text not null,
    subject_id text not null,
    predicate text not null,
    is_contested boolean not null,
    is_copy boolean not null,  -- of the stored rows, so that it can follow their changes one by one
    object_id text,  -- this and the rest are null unless the fact's current value is an entity
    support float8,
    claim_ids text[],
    label text,  -- of its edge
    primary key (tenant_id, audience_no, fact_no)
);
alter table ledger_data.graph_facts enable row level security;
comment on table ledger_data.graph_facts is 'derived: facts';
