-- Those that the facts are about.
create or replace function ledger_data.graphml_entities(r ledger_data.reading)
returns table (entity_id text, name text, type text, description text)
language sql stable as $$
    select n.id, coalesce(e.name, n.id), e.type, e.description
    from (select distinct unnest(array_remove(array[subject_id, object_id], null)) as id from ledger_data.facts_about(r, null, null)) n
    left join ledger_data.entity_record(r, r.scopes, n.id) e on true
    order by n.id collate "C"
$$;
