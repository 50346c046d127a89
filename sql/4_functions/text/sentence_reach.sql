-- How many characters of a quote's sentence count, on either side of it.
create or replace function ledger_data.sentence_reach() returns integer
language sql immutable as $$
    select 400
$$;
