-- What a model made of an entity's descriptions. Audiences that see the same ones share a row.
create table if not exists ledger_data.entity_descriptions (
    tenant_id text not null,
    entity_id text not null,
    scopes text[] not null,  -- all those of the descriptions that it was chosen from
    description text not null,
    source_nos bigint[] not null,  -- the entity records that the model was given
    cited_nos bigint[] not null,
    check (cited_nos <@ source_nos)
);
create index if not exists entity_descriptions_by_entity on ledger_data.entity_descriptions (tenant_id, entity_id);
alter table ledger_data.entity_descriptions replica identity full;  -- With no key, Citus needs this to move a shard.
alter table ledger_data.entity_descriptions enable row level security;
comment on table ledger_data.entity_descriptions is 'derived: names';
