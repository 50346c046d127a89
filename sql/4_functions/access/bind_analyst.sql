create function ledger_data.bind_analyst(p_role text, p_tenant text, p_scopes text[]) returns void
language plpgsql security definer as $$
begin
    delete from ledger_data.analysts where role = p_role;
    insert into ledger_data.analysts values (p_tenant, p_role, ledger_data.scope_set(p_scopes));
end
$$;
