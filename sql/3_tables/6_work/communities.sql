-- Each audience's hierarchy, as the worker last left it. Reads work size and rank out anew.
create table if not exists ledger_data.communities (
    tenant_id text not null,
    audience_no bigint not null,
    community_no bigint not null,
    parent_no bigint,
    level integer not null,
    is_leaf boolean not null,
    size integer not null,
    rank integer not null,
    shape text not null,  -- a digest of the numbers of its members' relations, which holds nothing of their text
    primary key (tenant_id, audience_no, community_no)
);
create index if not exists communities_by_parent
    on ledger_data.communities (tenant_id, parent_no) where parent_no is not null;
alter table ledger_data.communities enable row level security;
comment on table ledger_data.communities is 'derived: facts';
