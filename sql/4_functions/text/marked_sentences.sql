-- A text without its white space, and with chr(1) around each sentence. With p_by_line a line break also ends one, as
-- in a list or a form, unless the next line reads like the rest of a wrapped sentence.
create or replace function ledger_data.marked_sentences(p_text text, p_by_line boolean) returns text
language sql immutable as $$
    select regexp_replace(chr(1) || regexp_replace(
        regexp_replace(
            p_text,
            '[.!?\u2026]["''\u201d\u2019)\]]*\s+(?![a-z\u00df-\u00ff\u0430-\u044f\s])|[\u3002\uff01\uff1f]|\n\s*\n'
                || case when p_by_line then '|\n(?=\s*(?:[^a-z\u00df-\u00ff\u0430-\u044f\s]|[\w ]{1,40}:))' else '' end,
            '\&' || chr(1), 'g'
        ),
        '[\s\u00a0]+', '', 'g'
    ) || chr(1), '\u0001+', chr(1), 'g')
$$;
