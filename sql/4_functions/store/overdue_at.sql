-- A claim of each fact whose stored rows do not hold at this world time.
create or replace function ledger_data.overdue_at(p_tenant text, p_valid_at timestamptz) returns table (claim_no bigint)
language sql stable as $$
    select s.claim_no from ledger_data.stored_spans s where s.tenant_id = p_tenant and s.holds_until <= p_valid_at
    union all
    select s.claim_no from ledger_data.stored_spans s where s.tenant_id = p_tenant and s.holds_from > p_valid_at
$$;
