-- A canonical entity's name within the reading's scopes, or else its id.
create or replace function ledger_data.name_of(r ledger_data.reading, p_canonical_id text) returns table (name text)
language sql stable as $$
    select coalesce((select e.name from ledger_data.entity_record(r, r.scopes, p_canonical_id) e), p_canonical_id)
$$;
