-- The texts of those of these chunks, given as a JSON array of [text, context], that an extractor version has not read
-- in a document.
create or replace function ledger_data.unextracted_texts(
    r ledger_data.reading, p_document_id text, p_extractor_version text, p_texts jsonb
) returns table (text text)
language sql stable as $$
    select given ->> 0 from (select distinct jsonb_array_elements(p_texts)) chunks (given)
    where ledger_data.digest(given ->> 0) || case when given ->> 1 is null then '' else ledger_data.digest(given ->> 1) end not in (
        select x.chunk_digest from ledger_data.extractions x
        where x.tenant_id = r.tenant_id and x.document_id = p_document_id
            and ledger_data.is_same_reader(x.extractor_version, p_extractor_version) and x.scopes <@ r.scopes
            and (x.extractor_version = p_extractor_version
                or not exists (select from ledger_data.withdrawal(r.tenant_id, 'extractor', x.extractor_version, x.scopes)))
    )
$$;
