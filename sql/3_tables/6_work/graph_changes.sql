-- What has changed in an audience's stored facts, and is not yet in its graph. The stored facts do not change again
-- until it is, so the graph is always written from the very rows that this describes.
create table if not exists ledger_data.graph_changes (
    tenant_id text not null,
    audience_no bigint not null,
    reading ledger_data.reading not null,
    claim_nos bigint[] storage external not null,
    record_nos bigint[] storage external not null,
    gone ledger_data.facts[] storage external,
    versions ledger_data.projected_version[] storage external not null,
    primary key (tenant_id, audience_no)
);
alter table ledger_data.graph_changes alter column gone set statistics 0, alter column reading set statistics 0,
    alter column versions set statistics 0;
alter table ledger_data.graph_changes enable row level security;
comment on table ledger_data.graph_changes is 'derived: facts';
