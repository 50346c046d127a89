-- Who wrote a revision, if it is a message.
create or replace function ledger_data.speaker_of(p_tenant text, p_document_id text, p_revision text) returns text
language plpgsql stable as $$
begin
    return (select t.metadata ->> 'speaker' from ledger_data.revision_details(p_tenant, p_document_id, p_revision) t);
end
$$;
