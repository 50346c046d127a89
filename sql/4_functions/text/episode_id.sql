create or replace function ledger_data.episode_id(p_document_id text, p_revision text) returns text
language sql stable as $$
    select 'ep_' || ledger_data.digest(p_document_id, p_revision)
$$;
