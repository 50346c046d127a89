-- The id that stands for an entity, within the reading's scopes or else these. No row unless that is another's.
create or replace function ledger_data.merged_into(r ledger_data.reading, p_entity_id text, p_scopes text[] default null)
returns table (id text)
language sql stable as $$
    select found.id from (
        select coalesce(
            r.replayed_ids ->> p_entity_id,
            (select s.id from ledger_data.stored_canonical(r, coalesce(p_scopes, r.scopes), p_entity_id) s),
            (select replayed.canonical_id from ledger_data.was_merged(r, coalesce(p_scopes, r.scopes), p_entity_id) m,
                ledger_data.replay_merges(r, coalesce(p_scopes, r.scopes), array[m.id]) replayed
                where replayed.entity_id = p_entity_id)
        ) as id
        where r.merges_no is not null
        offset 0
    ) found
    where found.id <> p_entity_id
$$;
