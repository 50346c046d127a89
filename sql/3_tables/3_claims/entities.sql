-- What was said to name an entity. A reader gets the latest row that they may see.
create table if not exists ledger_data.entities (
    like ledger_data.record including all excluding comments,
    entity_id text not null,
    name text not null,
    type text,
    description text,
    identifiers jsonb,
    document_id text,
    -- Only for extracted entities: by what, and from which chunk.
    extractor_version text,
    revision_no bigint,
    span_start integer,
    span_end integer,
    foreign key (tenant_id, document_id) references ledger_data.documents (tenant_id, document_id),
    check (cardinality(scopes) > 0)
);
create index if not exists entities_by_id on ledger_data.entities (tenant_id, entity_id, entry_no, record_no);
create index if not exists entities_by_document
    on ledger_data.entities (tenant_id, document_id, entity_id) where document_id is not null;
-- No name is blank. The condition keeps other queries from taking this index for its tenant alone.
create index if not exists entities_by_name on ledger_data.entities (tenant_id, left(name, 100)) where name <> '';
-- What was supplied for ids of the forms that speakers have, apart from their many mentions: see `entity_record`.
create index if not exists entities_supplied_for_speakers on ledger_data.entities (tenant_id, entity_id, entry_no, record_no)
    where extractor_version is null and (entity_id like 'user:%' or entity_id like '%#%');
call ledger_data.guard_records('ledger_data.entities');
