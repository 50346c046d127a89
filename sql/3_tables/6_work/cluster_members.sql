-- What the standing merges come to, so that most reads need not replay them. A cluster has rows for each set of scopes
-- that sees it differently. A reader is served by the widest set that they hold, if they know its merge_no. With no
-- such row, the merges are replayed.
create table if not exists ledger_data.cluster_members (
    tenant_id text not null,
    entity_id text not null,
    canonical_id text not null,
    scopes text[] not null,
    merge_no bigint not null,  -- the row has been true since this merge or unmerge
    primary key (tenant_id, entity_id, scopes)
);
-- The condition keeps a lookup by entity_id off this index, which looks as good while the table is empty.
create index if not exists cluster_members_by_canonical
    on ledger_data.cluster_members (tenant_id, canonical_id) where canonical_id is not null;
alter table ledger_data.cluster_members enable row level security;
call ledger_data.show_to_readers('ledger_data.cluster_members');
comment on table ledger_data.cluster_members is 'derived: merges';
