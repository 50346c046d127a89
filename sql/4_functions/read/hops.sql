-- The current facts that lead out of (or into) these canonical entities, each with its far end.
create or replace function ledger_data.hops(r ledger_data.reading, p_entity_ids text[], p_predicates text[], p_direction text)
returns table (from_id text, to_id text, direction text, fact ledger_data.fact)
language sql stable as $$
    select h.from_id, h.to_id, h.direction, f::ledger_data.fact
    from ledger_data.facts_around(r, p_entity_ids, p_predicates, p_direction) f,
        lateral (values (f.subject_id, f.object_id, 'out'), (f.object_id, f.subject_id, 'in')) h (from_id, to_id, direction)
    where f.object_id is not null and p_direction in (h.direction, 'both') and h.from_id = any(p_entity_ids)
        -- A loop is one hop, not two.
        and not (p_direction = 'both' and h.direction = 'in' and h.from_id = h.to_id)
$$;
