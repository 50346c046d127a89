-- An id, and every id that may have stood for it: a graph may still hold it under any of them.
create or replace function ledger_data.ever_known_as(r ledger_data.reading, p_entity_id text) returns table (id text)
language sql stable as $$
    select p_entity_id
    union all
    select distinct h.other_id
    from ledger_data.was_merged(r, r.scopes, p_entity_id) m, ledger_data.merge_history(r, r.scopes, array[m.id]) h
    where r.merges_no is not null
    offset 0
$$;
