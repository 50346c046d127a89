-- The models for which a tenant's vectors are kept up.
create table if not exists ledger_data.embedders (
    tenant_id text not null,
    model text not null,
    backfill_no bigint,  -- its jobs under this number embed what was there before it
    is_whole boolean not null default false,  -- those jobs are done
    primary key (tenant_id, model)
);
alter table ledger_data.embedders enable row level security;
comment on table ledger_data.embedders is 'derived: vectors';
