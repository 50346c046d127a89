-- What each standing value of these claims' facts should be embedded as. Names are read with the value's own scopes.
create function ledger_data.sentences(r ledger_data.reading, p_claim_nos bigint[])
returns table (claim_no bigint, scopes text[], sentence text)
language sql stable as $$
    select v.claim_no, v.scopes, left(concat_ws(
        ' ',
        coalesce((select name from ledger_data.entity_record(r, v.scopes, v.subject_id)), v.subject_id),
        lower(translate(v.predicate, '_', ' ')),
        coalesce((select name from ledger_data.entity_record(r, v.scopes, v.object_id)), v.object_id, v.value)
    ), 2000)
    from (
        select min(claim_no) as claim_no, scopes, subject_id, predicate, object_id, min(value #>> '{}') as value
        from ledger_data.known_claims(r, p_claim_nos)
        where stands
        group by value_key, subject_id, predicate, object_id, scopes
    ) v
$$;
