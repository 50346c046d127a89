-- All that are mentioned, and those that they are merged into.
create or replace function ledger_data.prov_entities(r ledger_data.reading)
returns table (entity_id text, name text, type text, description text, merged_into text)
language sql stable as $$
    select n.id, coalesce(e.name, n.id), e.type, e.description, m.id
    from (
        select distinct unnest(array_remove(array[given, (select id from ledger_data.merged_into(r, given))], null)) as id
        from (
            select unnest(array[subject_id, object_id]) as given from ledger_data.standing_claims(r)
            union
            select unnest(participants) from ledger_data.standing_events(r)
            union
            select entity_id from ledger_data.standing_entities(r)
        ) mentioned
    ) n
    left join ledger_data.merged_into(r, n.id) m on true
    left join ledger_data.entity_record(r, r.scopes, n.id) e on true
    order by n.id collate "C"
$$;
