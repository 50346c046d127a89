create or replace function ledger_data.note_scope_set(p_entry ledger_data.entry, p_scopes text[]) returns void
language plpgsql as $$
begin
    -- The lock keeps the erasure of a tenant from taking the row away before this write commits.
    perform from ledger_data.scope_sets where tenant_id = p_entry.tenant_id and scopes = p_scopes limit 1 for key share;
    if not found then
        insert into ledger_data.scope_sets values (p_entry.tenant_id, p_entry.entry_no, p_scopes);
    end if;
end
$$;
