-- Oldest first, since a reader gets the latest. One that a later row replaces for all its readers is left out.
create or replace function ledger_data.folder_entities(r ledger_data.reading)
returns table (
    entity_id text, name text, type text, description text, identifiers jsonb, source_document_id text,
    policy_scope text[], extraction json
)
language sql stable as $$
    select e.entity_id, e.name, e.type, e.description, e.identifiers, e.document_id, e.scopes, x.extraction
    from ledger_data.standing_entities(r) e,
        ledger_data.as_folder_extraction(r, e.extractor_version, e.revision_no, e.span_start, e.span_end) x
    where e.extractor_version is not null or not exists (
        select from ledger_data.entities later
        where later.tenant_id = r.tenant_id and later.entity_id = e.entity_id and later.extractor_version is null
            and (later.entry_no, later.record_no) > (e.entry_no, e.record_no) and later.scopes = e.scopes
            and later.document_id is not distinct from e.document_id
        offset 0
    )
    order by e.entry_no, e.record_no
$$;
