-- The id by which a user knows a record.
create or replace function ledger_data.record_name(p_body json) returns text
language sql immutable as $$
    select coalesce(
        p_body ->> 'claim_id', p_body ->> 'entity_id', p_body ->> 'event_id', p_body ->> 'document_id',
        p_body ->> 'source_id', p_body ->> 'target', p_body ->> 'version_id', p_body ->> 'version',
        p_body ->> 'spelling'
    )
$$;
