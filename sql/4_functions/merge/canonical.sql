create or replace function ledger_data.canonical(r ledger_data.reading, p_entity_id text) returns table (id text)
language sql stable as $$
    select coalesce((select m.id from ledger_data.merged_into(r, p_entity_id) m), p_entity_id) offset 0
$$;
