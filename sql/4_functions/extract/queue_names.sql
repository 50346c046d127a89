-- The queues of the two steps from a revision to claims. Stored jobs and templates hold these names.
create or replace function ledger_data.cutting_queue() returns text
language sql immutable as $$
    select 'chunker'
$$;

create or replace function ledger_data.extraction_queue() returns text
language sql immutable as $$
    select 'kg-extract-relationships'
$$;
