-- Does a FactVersion give way to another claim? One that ended before its own window did was ended by a denial.
create or replace function ledger_data.has_lost(p_status text, p_ended_at timestamptz, p_valid_to timestamptz) returns boolean
language sql immutable as $$
    select p_status in ('overtaken', 'restated', 'cancelled', 'conflict', 'denied')
        or p_status = 'ended' and p_ended_at is distinct from p_valid_to
$$;
