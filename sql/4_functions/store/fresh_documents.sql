-- The caller's documents whose stored rows may be behind.
create or replace function ledger_data.fresh_documents() returns setof ledger_data.document_row
language plpgsql stable parallel safe rows 1 security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_record_nos bigint[] := ledger_data.marked_records(v_tenant, p_with_new => false);
    v_scopes text[];
begin
    if v_record_nos is not null then
        v_scopes := ledger.scopes();
        return query select * from ledger_data.document_rows(v_tenant, v_record_nos) where scopes <@ v_scopes;
    end if;
end
$$;
call ledger_data.expose('ledger_data.fresh_documents', '{ledger_analyst, ledger_service, ledger_worker}');
