create or replace function ledger_data.shortened(p_text text, p_length integer) returns text
language sql immutable as $$
    select case when length(p_text) > p_length then left(p_text, p_length) || chr(8230) else p_text end
$$;
