-- The words of a text, or of a predicate, in lower case. Where a script has no spaces, each character is one.
create or replace function ledger_data.plain_words(p_text text) returns text[]
language sql immutable as $$
    select array_remove(regexp_split_to_array(
        lower(regexp_replace(p_text, '[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]', ' \& ', 'g')),
        '[\u0001-/:-@\[-`{-\u00bf\u2000-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f]+'
    ), '')
$$;
