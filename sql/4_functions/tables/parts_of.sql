-- The further documents, within these scopes, that hold the rows of these tables.
create or replace function ledger_data.parts_of(p_tenant text, p_scopes text[], p_table_ids text[]) returns text[]
language plpgsql stable as $$
begin
    return array(
        select document_id from ledger_data.documents
        where tenant_id = p_tenant and substring(document_id, '^(.*)#(?:source|part)=[^#]*$') = any(p_table_ids)
            and scopes <@ p_scopes
        order by record_no
    );
end
$$;
