-- What each standing value among these claims should be embedded as. Names are read with the value's own scopes.
create or replace function ledger_data.sentences(r ledger_data.reading, p_claim_nos bigint[])
returns table (claim_no bigint, sentence text)
language sql stable as $$
    with standing as materialized (
        select min(claim_no) as claim_no, scopes, scopes::text as prefix, subject_id, predicate, object_id,
            min((value #>> '{}') || coalesce(' ' || unit, '')) as value
        from ledger_data.known_claims(r, p_claim_nos)
        where stands and not is_denial
        group by value_key, subject_id, predicate, object_id, scopes
    ), named as materialized (
        -- Each entity is looked up once, however many of the values name it.
        select jsonb_object_agg(prefix || id, left(e.name, 2000)) as names
        from (select distinct prefix, unnest(array[subject_id, object_id]) as id from standing) ends,
            ledger_data.entity_record(r, prefix::text[], id) e
    )
    select claim_no, left(concat_ws(
        ' ', coalesce(names ->> (prefix || subject_id), subject_id), lower(translate(predicate, '_', ' ')),
        coalesce(names ->> (prefix || object_id), object_id, value)
    ), 2000)
    from named, standing
$$;
