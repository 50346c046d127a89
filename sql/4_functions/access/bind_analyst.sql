create or replace function ledger_data.bind_analyst(p_role text, p_tenant text, p_scopes text[]) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    delete from ledger_data.analysts where role = p_role;
    insert into ledger_data.analysts values (p_tenant, p_role, ledger_data.scope_set(p_scopes));
end
$$;
call ledger_data.expose('ledger_data.bind_analyst', '{}');
