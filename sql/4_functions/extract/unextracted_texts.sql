-- Those of these texts, given as a JSON array, that an extractor version has not read in a document.
create or replace function ledger_data.unextracted_texts(
    r ledger_data.reading, p_document_id text, p_extractor_version text, p_texts jsonb
) returns table (text text)
language sql stable as $$
    select distinct given from jsonb_array_elements_text(p_texts) given
    where ledger_data.digest(given) not in (
        select left(x.chunk_digest, 32) from ledger_data.extractions x  -- without the context's part
        where x.tenant_id = r.tenant_id and x.document_id = p_document_id
            and ledger_data.is_same_reader(x.extractor_version, p_extractor_version) and x.scopes <@ r.scopes
            and (x.extractor_version = p_extractor_version
                or not exists (select from ledger_data.withdrawal(r.tenant_id, 'extractor', x.extractor_version, x.scopes)))
    )
$$;
