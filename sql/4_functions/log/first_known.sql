-- The earliest ledger time of these entries.
create or replace function ledger_data.first_known(p_tenant text, p_entry_nos bigint[]) returns table (known_at timestamptz)
language sql stable as $$
    select min(s.known_at) from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = any(p_entry_nos)
$$;
