-- Does an entity record only say that its document uses this id? A table of facts writes such records to have its ids
-- compared as names. They must not hide a name or a type that another record gives.
create or replace function ledger_data.is_bare(
    p_entity_id text, p_name text, p_type text, p_description text, p_identifiers jsonb, p_document_id text, p_extractor_version text
) returns boolean
language sql immutable as $$
    select p_name = p_entity_id and p_document_id is not null and num_nonnulls(p_type, p_description, p_identifiers, p_extractor_version) = 0
$$;
