-- What one witness adds to a side's evidence.
create or replace function ledger_data.evidence_of(p_strength float8) returns float8
language sql immutable as $$
    select 0 - ln(1 - least(coalesce(p_strength, 0), 0.999999))
$$;
