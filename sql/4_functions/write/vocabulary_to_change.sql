-- The definition in force. No other can come until this transaction ends.
create or replace function ledger_data.vocabulary_to_change() returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    return (select definition from ledger_data.vocabularies where tenant_id = v_tenant order by record_no desc limit 1);
end
$$;
call ledger_data.expose('ledger_data.vocabulary_to_change', '{ledger_service}');
