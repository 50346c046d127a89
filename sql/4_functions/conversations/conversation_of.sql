-- What the messages of one conversation share: the start of their ids, which is their file if they had one, and their
-- conversation_id. The index document_details_of_messages has the same expression.
create or replace function ledger_data.conversation_of(p_document_id text, p_metadata jsonb) returns text
language sql immutable as $$
    select regexp_replace(p_document_id, '(#|~[0-9a-f]{24}~).*', '') || '#' || left(p_metadata ->> 'conversation_id', 256)
$$;
