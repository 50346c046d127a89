-- For a document that is not stored: the scopes of the latest withdrawal that still holds a digest of it, if one does.
create or replace function ledger_data.leftover_scopes(p_tenant text, p_document_id text) returns text[]
language plpgsql stable as $$
declare
    v_is_digest boolean := ledger_data.digest_family(p_document_id) is not null;
begin
    if exists (select from ledger_data.documents where tenant_id = p_tenant and document_id = p_document_id) then
        return null;
    end if;
    return (
        select scopes from ledger_data.withdrawals
        where tenant_id = p_tenant and (v_is_digest and kind = 'document' and target = p_document_id or cited_id = p_document_id)
        order by kind = 'document' desc, entry_no desc, record_no desc limit 1
    );
end
$$;
