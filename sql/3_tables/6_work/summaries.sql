-- What a model wrote about a community. Extracts are not stored.
create table if not exists ledger_data.summaries (
    tenant_id text not null,
    audience_no bigint not null,
    community_no bigint not null,
    title text not null,
    text text not null,
    findings jsonb not null,
    inputs jsonb not null,  -- from each claim's id to the sentence that the model got for it, also by way of a child
    basis text not null,  -- tells when the community has gained or lost facts since
    document_ids text[] not null,  -- with entity_ids: whose erasure takes it along
    entity_ids text[] not null,
    model text not null,
    position bigint not null,
    primary key (tenant_id, audience_no, community_no),
    foreign key (tenant_id, audience_no, community_no) references ledger_data.communities on delete cascade
);
alter table ledger_data.summaries enable row level security;
comment on table ledger_data.summaries is 'derived: facts';
