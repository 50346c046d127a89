-- What the model said of a pair. These were paid for, so a rebuild keeps them.
create table if not exists ledger_data.merge_verdicts (
    tenant_id text not null,
    entity_id text not null,
    other_id text not null,
    verdict text not null check (verdict in ('same', 'different', 'unsure')),
    scopes text[] not null default '{}'  -- of what the model was shown
);
create index if not exists merge_verdicts_by_entity on ledger_data.merge_verdicts (tenant_id, entity_id);
create index if not exists merge_verdicts_by_other on ledger_data.merge_verdicts (tenant_id, other_id);
alter table ledger_data.merge_verdicts replica identity full;  -- With no key, Citus needs this to move a shard.
alter table ledger_data.merge_verdicts enable row level security;
