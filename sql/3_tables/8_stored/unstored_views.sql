-- A fact or an entity with too many views is stored only for the widest. The rules are run at each read for whoever
-- holds `scopes`, but not all of `widest`.
create table if not exists ledger_data.unstored_views (
    tenant_id text not null,
    scopes text[] not null,
    widest text[] not null,
    claim_no bigint,
    entity_id text
);
create index if not exists unstored_views_by_scope on ledger_data.unstored_views (tenant_id, (scopes[1]));
create index if not exists unstored_views_by_claim on ledger_data.unstored_views (tenant_id, claim_no) where claim_no is not null;
create index if not exists unstored_views_by_entity
    on ledger_data.unstored_views (tenant_id, entity_id) where entity_id is not null;
alter table ledger_data.unstored_views replica identity full, enable row level security;
comment on table ledger_data.unstored_views is 'derived: facts';
