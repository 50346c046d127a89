-- Immutable, so that it can be indexed. `digest` is only stable for the sake of encodings that the ledger refuses.
create or replace function ledger_data.episode_id(p_document_id text, p_revision text) returns text
language plpgsql immutable parallel safe cost 5 as $$
begin
    return 'ep_' || ledger_data.digest(p_document_id, p_revision);
end
$$;
