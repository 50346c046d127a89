-- The deleted documents, within these scopes, that renames link with these. They hold the same texts.
create or replace function ledger_data.other_names(p_tenant text, p_scopes text[], p_ids text[]) returns text[]
language plpgsql stable as $$
declare
    v_reached text[] := '{}';
    v_next text[] := p_ids;
    v_earlier text[];
begin
    while v_next <> '{}' loop
        v_earlier := array(
            select renamed_from from ledger_data.documents
            where tenant_id = p_tenant and document_id = any(v_next) and renamed_from is not null and scopes <@ p_scopes
        );
        v_next := array(
            select d.document_id from (
                select document_id, scopes from ledger_data.documents where tenant_id = p_tenant and document_id = any(v_earlier)
                union
                select document_id, scopes from ledger_data.documents where tenant_id = p_tenant and renamed_from = any(v_next)
            ) d, ledger_data.is_deleted(p_tenant, d.document_id) x
            where d.scopes <@ p_scopes and x.is_deleted and d.document_id not in (select unnest(p_ids || v_reached))
        );
        v_reached := v_reached || v_next;
    end loop;
    return v_reached;
end
$$;
