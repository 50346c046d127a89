-- One row if an entry had its ledger time by p_known_at, and else none. A null stands for now, when all that has
-- committed is known. Join it to a table to filter that: unlike a function that returns a boolean, it is inlined.
create or replace function ledger_data.known_by(p_tenant text, p_entry_no bigint, p_known_at timestamptz)
returns table (is_known boolean)
language sql stable as $$
    select true
    where p_known_at is null
        or p_known_at >= (select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = p_entry_no)
$$;
