-- Goes into the ids of extracted entities. Merges show those to the whole tenant, who must not be able to test
-- a guess at a hidden name against one. Each erasure replaces it, since it is in every dump.
create table if not exists ledger_data.id_salts (
    tenant_id text not null primary key,
    secret uuid not null default gen_random_uuid()
);
alter table ledger_data.id_salts enable row level security;
