-- What an id is found by while its entity has no name: "acme works" for org:Acme-Works.
create or replace function ledger_data.id_words(p_entity_id text) returns text
language sql immutable as $$
    select trim(regexp_replace(lower(regexp_replace(p_entity_id, '^[a-z]+:', '')), '[^[:alnum:]]+', ' ', 'g'))
$$;
