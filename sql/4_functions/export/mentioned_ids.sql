-- Those of an entity's ids that a standing claim, entity record or event mentions.
create or replace function ledger_data.mentioned_ids(r ledger_data.reading, p_entity_id text) returns table (id text)
language sql stable as $$
    select id from unnest(ledger_data.same_entities(r, array[p_entity_id])) id
    where exists (select from ledger_data.standing_claims(r) c where c.subject_id = id offset 0)
        or exists (select from ledger_data.standing_claims(r) c where c.object_id = id offset 0)
        or exists (select from ledger_data.standing_entities(r) e where e.entity_id = id offset 0)
        or exists (select from ledger_data.standing_events(r) e where e.participants @> array[id] offset 0)
$$;
