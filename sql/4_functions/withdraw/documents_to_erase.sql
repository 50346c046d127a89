-- The documents and events that the caller may see, of a source or with a scope among theirs.
create or replace function ledger_data.documents_to_erase(p_kind text, p_target text) returns text[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    if p_kind = 'source' then
        return array(
            select document_id from ledger_data.documents
            where tenant_id = v_tenant and source_id = p_target and scopes <@ v_scopes order by record_no
        );
    elsif p_kind = 'scope' then
        return array(
            select document_id from ledger_data.documents
            where tenant_id = v_tenant and p_target = any(scopes) and scopes <@ v_scopes order by record_no
        );
    end if;
    raise sqlstate 'LG001' using message = 'The kind must be source or scope.';
end
$$;
call ledger_data.expose('ledger_data.documents_to_erase', '{ledger_reviewer}');
