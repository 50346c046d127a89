-- Where scopes make a difference to a claim's fact or to an entity, its rows are stored once for each view of it.
-- Whoever holds `scopes` passes over the rows that were stored for `narrower`. So nothing in a reader's own rows shows
-- that there are wider ones.
create table if not exists ledger_data.wider_views (
    tenant_id text not null,
    scopes text[] not null,
    narrower text[] not null,
    claim_no bigint,
    entity_id text
);
create index if not exists wider_views_by_claim on ledger_data.wider_views (tenant_id, claim_no);
create index if not exists wider_views_by_entity on ledger_data.wider_views (tenant_id, entity_id) where entity_id is not null;
call ledger_data.keep_stored('ledger_data.wider_views');
comment on table ledger_data.wider_views is 'derived: facts';
