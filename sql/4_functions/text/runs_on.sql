-- Would these two texts, side by side, make one word or number? Only scripts that put spaces between words count.
create or replace function ledger_data.runs_on(p_before text, p_after text) returns boolean
language sql immutable as $$
    select (right(p_before, 2) || chr(1) || left(p_after, 2))
        ~ '[0-9A-Za-z\u00c0-\u052f]\u0001[0-9A-Za-z\u00c0-\u052f]|[0-9]\u0001[.,][0-9]|[0-9][.,]\u0001[0-9]'
$$;
