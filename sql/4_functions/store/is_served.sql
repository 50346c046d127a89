-- Can the caller's own reading be answered from the stored facts alone?
create or replace function ledger_data.is_served(r ledger_data.reading) returns boolean
language plpgsql stable as $$
begin
    return r.known_at is null and r.min_weight = 0 and ledger_data.is_all_stored(r.valid_at, p_with_new => false);
end
$$;
