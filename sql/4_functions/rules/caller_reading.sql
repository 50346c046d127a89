-- The caller's point of view at given times. Volatile, so that what follows sees the seal that it may have waited for.
create or replace function ledger_data.caller_reading(p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8)
returns ledger_data.reading
language plpgsql as $$
-- citus: its callers run on nodes (they are volatile, but write nothing)
begin
    if p_known_at is not null then
        perform ledger_data.require_settled(p_known_at);
    end if;
    return ledger_data.reading_for(ledger.tenant(), ledger.scopes(), p_valid_at, p_known_at, p_min_weight);
end
$$;
