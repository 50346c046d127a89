-- How an entity is named: by the latest record under its own id or, with none, under an id merged into it.
create or replace function ledger_data.entity_record(r ledger_data.reading, p_scopes text[], p_canonical_id text)
returns table (
    entity_id text, name text, type text, description text, identifiers jsonb, document_id text, extractor_version text
)
language sql stable as $$
    select * from ledger_data.entity_records(r, p_scopes, p_canonical_id) limit 1
$$;
