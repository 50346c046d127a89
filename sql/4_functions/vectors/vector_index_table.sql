-- Only a number, since everyone may read the catalogue.
create or replace function ledger_data.vector_index_table(p_index_no bigint) returns text
language sql immutable as $$
    select 'ledger_data.vector_index_' || p_index_no::text
$$;
