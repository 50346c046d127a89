create or replace function ledger_data.prov_documents(r ledger_data.reading)
returns table (document_id text, source_id text, scopes text[])
language sql stable as $$
    select d.document_id, d.source_id, d.scopes from ledger_data.standing_documents(r) d order by d.record_no
$$;
