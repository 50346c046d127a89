-- Entities whose descriptions changed. Unlike jobs, a thousand mentions make one row, and without a model it just stays.
create table if not exists ledger_data.undescribed (
    tenant_id text not null,
    entity_id text not null,
    primary key (tenant_id, entity_id)
);
alter table ledger_data.undescribed enable row level security;
comment on table ledger_data.undescribed is 'derived: names';
