-- A column that was added after its table's first release, as the end of a body. It is nothing where the column is
-- null, as it is in every older record, so their bodies stay as they were hashed.
create or replace function ledger_data.later_field(p_name text, p_value json) returns text
language sql immutable as $$
    select coalesce(',"' || p_name || '":' || p_value::text, '')
$$;
