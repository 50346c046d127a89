-- A record's body without its bookkeeping, and with its JSON columns as JSON again.
create function ledger_data.public_body(p_body jsonb) returns jsonb
language sql immutable as $$
    select (p_body - array[
        'entry_no', 'record_no', 'salt', 'content', 'value_key', 'claim_no', 'revision_no', 'revision_length',
        'vocabulary_no', 'erased'
    ]) || coalesce((
        select jsonb_object_agg(name, (p_body ->> name)::jsonb)
        from unnest(array['qualifiers', 'metadata', 'identifiers', 'definition']) name
        where p_body ? name
    ), '{}')
$$;
