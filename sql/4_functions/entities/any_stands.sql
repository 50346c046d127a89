-- Is any of these mentions not withdrawn? It stops at the first, however many there are.
create or replace function ledger_data.any_stands(p_tenant text, p_document_ids text[], p_extractor_versions text[]) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from unnest(p_document_ids, p_extractor_versions) m (document_id, version)
        where m.document_id is null or not exists (select from ledger_data.origin_withdrawal(p_tenant, m.document_id, m.version))
    );
end
$$;
