-- Does a FactVersion with this status give way to another claim?
create or replace function ledger_data.has_lost(p_status text) returns boolean
language sql immutable as $$
    select p_status in ('overtaken', 'restated', 'cancelled', 'conflict', 'denied')
$$;
