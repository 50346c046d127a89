-- Whether one extractor version's reading of a text stands for another's. It does if they differ only in the vocabulary,
-- whose digest follows a plus sign, so that a new predicate does not have everything read again unasked.
create or replace function ledger_data.is_same_reader(p_version text, p_other text) returns boolean
language sql immutable as $$
    select regexp_replace(p_version, '\+[0-9a-f]{8}$', '') = regexp_replace(p_other, '\+[0-9a-f]{8}$', '')
$$;
