-- The models that a newer one replaced. A worker that was already running then does not bring its model back.
create table if not exists ledger_data.retired_embedders (
    tenant_id text not null,
    model text not null,
    retired_at timestamptz not null,
    primary key (tenant_id, model)
);
alter table ledger_data.retired_embedders enable row level security;
