-- Does a view take every stored row that the caller may see? Mostly it does, and then it tests none of them.
create or replace function ledger_data.takes_every_row(p_with_new boolean) returns boolean
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return not exists (select from ledger_data.wider_views where tenant_id = v_tenant and claim_no is not null)
        and not exists (select from ledger_data.wider_views where tenant_id = v_tenant and entity_id is not null)
        and ledger_data.is_all_stored(statement_timestamp(), p_with_new);
end
$$;
call ledger_data.expose('ledger_data.takes_every_row', '{ledger_analyst, ledger_service, ledger_worker}');
