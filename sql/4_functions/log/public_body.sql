-- A record's body without its bookkeeping.
create function ledger_data.public_body(p_body json) returns jsonb
language sql immutable as $$
    select p_body::jsonb - array[
        'entry_no', 'record_no', 'salt', 'content', 'value_key', 'claim_no', 'revision_no', 'revision_length',
        'vocabulary_no', 'erased'
    ]
$$;
