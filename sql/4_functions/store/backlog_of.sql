-- A row for each job or span by which a tenant's stored rows are behind at this world time.
create or replace function ledger_data.backlog_of(p_tenant text, p_valid_at timestamptz, p_with_new boolean)
returns table (is_behind boolean)
language sql stable as $$
    select true from ledger_data.marks_of(p_tenant, p_with_new)
    union all
    select true from ledger_data.overdue_at(p_tenant, p_valid_at)
$$;
