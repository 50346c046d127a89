-- The built-in extractor of release 0.1.0 gave no stance, and gave a valid_from where the text told of a beginning.
create or replace function ledger_data.stance_of(p_stance text, p_grounding text, p_valid_from timestamptz) returns text
language sql immutable as $$
    select coalesce(p_stance, case when p_grounding is not null and p_valid_from is not null then 'began' else 'holds' end)
$$;
