create function ledger_data.note_scope_set(p_entry ledger_data.entry, p_scopes text[]) returns void
language plpgsql as $$
begin
    insert into ledger_data.scope_sets
    select p_entry.tenant_id, p_entry.entry_no, p_scopes
    where not exists (select from ledger_data.scope_sets where tenant_id = p_entry.tenant_id and scopes = p_scopes);
end
$$;
