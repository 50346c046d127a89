-- The refusals that `add_documents` would give these rows, whatever their texts. It writes nothing.
create or replace function ledger_data.document_refusals(p_rows jsonb) returns setof ledger_data.outcome
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_barred jsonb := ledger_data.blind_refusals(v_tenant, p_rows);
    v_given ledger_data.incoming_document[] := ledger_data.incoming_documents(p_rows);
    e ledger_data.entry;
begin
    e.tenant_id := v_tenant;
    return query select o.* from ledger_data.document_outcomes(e, v_given, false, v_barred) o where o.status = 'refused';
end
$$;
call ledger_data.expose('ledger_data.document_refusals', '{ledger_service}');
