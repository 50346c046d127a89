-- An entity has a row at each level of its branch.
create table if not exists ledger_data.community_members (
    tenant_id text not null,
    audience_no bigint not null,
    community_no bigint not null,
    entity_id text not null,
    primary key (tenant_id, audience_no, entity_id, community_no),
    foreign key (tenant_id, audience_no, community_no) references ledger_data.communities on delete cascade
);
-- The condition keeps a lookup by entity off this index, when it is planned while the table is still empty.
create index if not exists community_members_by_community
    on ledger_data.community_members (tenant_id, audience_no, community_no)
where community_no is not null;
alter table ledger_data.community_members enable row level security;
comment on table ledger_data.community_members is 'derived: facts';
