-- The further documents, within these scopes, that hold the rows of these tables. Another document may happen to have
-- such an id, but it lists no claims.
create or replace function ledger_data.parts_of(p_tenant text, p_scopes text[], p_table_ids text[]) returns text[]
language plpgsql stable as $$
begin
    return array(
        select document_id from ledger_data.documents d
        where tenant_id = p_tenant and ledger_data.table_of(document_id) = any(p_table_ids)
            and scopes <@ p_scopes and exists (
                select from ledger_data.publications p
                where p.tenant_id = p_tenant and p.document_id = d.document_id and p.claim_ids is not null offset 0
            )
        order by record_no
    );
end
$$;
