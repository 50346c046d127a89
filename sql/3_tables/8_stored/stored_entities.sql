-- The rows of ledger.entities.
create table if not exists ledger_data.stored_entities (like ledger_data.entity_row);
create index if not exists stored_entities_by_id on ledger_data.stored_entities (tenant_id, entity_id);
create index if not exists stored_entities_by_name on ledger_data.stored_entities using hash (name);
create index if not exists stored_entities_without_names
    on ledger_data.stored_entities using hash (ledger_data.id_words(entity_id)) where name = entity_id;
call ledger_data.keep_stored('ledger_data.stored_entities');
comment on table ledger_data.stored_entities is 'derived: facts';
