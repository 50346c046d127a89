create or replace function ledger_data.folder_vocabulary(r ledger_data.reading) returns table (definition jsonb)
language sql stable as $$
    select definition from ledger_data.vocabularies where tenant_id = r.tenant_id and record_no = r.vocabulary_no
$$;
