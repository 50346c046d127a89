-- Was this user-supplied record given again, for the same scopes and document?
create or replace function ledger_data.is_replaced(e ledger_data.entities) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from ledger_data.entities
        where tenant_id = e.tenant_id and entity_id = e.entity_id and (entry_no, record_no) > (e.entry_no, e.record_no)
            and extractor_version is null and scopes = e.scopes and document_id is not distinct from e.document_id
    );
end
$$;
